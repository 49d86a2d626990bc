import fc from "fast-check";
import { expect, test } from "vitest";
import { maskStatePair } from "@/lib/core/secrets/mask-state";
import { contextWith } from "@/lib/core/secrets/testing";
import { readState } from "./read";
import { withStatePair } from "./read-pair";

const resource = (name: string, attributes: object = {}) => ({
  mode: "managed",
  type: "thing",
  name,
  instances: [{ attributes }],
});

const file = (resources: object[]) =>
  Buffer.from(JSON.stringify({ version: 4, resources: [resource("first"), ...resources, resource("last")] }, null, 2));

const inPieces = (a: Buffer, b: Buffer) =>
  withStatePair(a, b, ({ before, after, shared }) => maskStatePair(before, after, contextWith(), shared));

test("a pair read in pieces is masked as the two files read whole are", () => {
  const content = fc.constantFrom({}, { password: "Zq8-hT2-x91m" }, { note: "use Zq8-hT2-x91m here" }, { size: 1 });
  const resources = fc
    .uniqueArray(fc.tuple(fc.constantFrom(..."abcdef"), content), { selector: ([name]) => name })
    .map((entries) => entries.map(([name, attributes]) => resource(name, attributes)));
  fc.assert(
    fc.property(resources.map(file), resources.map(file), (a, b) => {
      expect(inPieces(a, b)).toEqual(maskStatePair(readState(a), readState(b), contextWith()));
    }),
    { seed: 1, numRuns: 150 },
  );
});

test("a secret in a resource that both files share is masked in one that differs", () => {
  const vault = resource("vault", { password: "Zq8-hT2-x91m" });
  const masked = inPieces(file([vault]), file([vault, resource("copy", { note: "use Zq8-hT2-x91m here" })]));
  expect(masked?.[1].instances).toMatchObject([{ attributes: { note: { $: "partial" } } }]);
});

test("damage or a repeated address in what both files share is not passed over", () => {
  const damaged = Buffer.from(
    file([resource("a", { size: 12345 })])
      .toString()
      .replace("12345", "12,45"),
  );
  const [one, twice] = [file([resource("a")]), file([resource("a"), resource("a")])];
  const unlike = file([resource("a"), resource("a", { size: 1 })]);
  const pairs: [Buffer, Buffer][] = [
    [damaged, damaged],
    [twice, twice],
    [one, twice],
    [twice, one],
    [unlike, one],
    [file([]), twice],
  ];
  for (const [a, b] of pairs) expect(inPieces(a, b)).toBeUndefined();
});
