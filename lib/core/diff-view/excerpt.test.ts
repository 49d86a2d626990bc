import fc from "fast-check";
import { expect, test } from "vitest";
import { isList, isMap, mapOf, valueAt } from "@/lib/core/terraform/value";
import { childrenOf, cutKey, excerptOf } from "./excerpt";

const many = (count, make) => Array.from({ length: count }, (_, at) => make(at));

/** Asks for more until nothing is left out, as a reader would. */
function readAll(root, { value, cuts }, path = []) {
  const length = cuts[cutKey(path)]?.length ?? 0;
  const next = (from) => excerptOf(valueAt(root, path), path, from);
  if (typeof value === "string") {
    let text = value;
    while (text.length < length) text += next(text.length).value;
    return text;
  }
  if (!isList(value) && !isMap(value)) return value;
  const items = [];
  for (let piece = { value, cuts }; piece; piece = items.length < length && next(items.length)) {
    for (const [step, child] of childrenOf(piece.value, items.length))
      items.push([step, readAll(root, { value: child, cuts: piece.cuts }, [...path, step])]);
  }
  return isList(value) ? items.map(([, item]) => item) : mapOf(items);
}

test("an ordinary resource is given whole", () => {
  const value = { name: "web", policy: "x".repeat(20_000), rules: many(100, (port) => ({ port, open: true })) };
  expect(excerptOf(value)).toEqual({ value, cuts: {} });
});

test.each([
  ["one long text", { id: "a", body: "line 😀\n".repeat(200_000) }],
  ["many items", { id: "a", items: many(5000, (at) => `item ${at}`) }],
  ["many keys, some of them numbers", { id: "a", tags: mapOf(many(3000, (at) => [at % 2 ? `${at}` : `$${at}`, at])) }],
  ["many long texts", { id: "a", files: many(400, (at) => `${at} `.repeat(2000)) }],
  ["lists in lists", { id: "a", grid: many(40, () => many(40, () => many(20, (at) => at))) }],
])("%s: the start is small and keeps what is short, and the pieces make the whole", (_, value) => {
  const start = excerptOf(value);
  expect(JSON.stringify(start).length).toBeLessThan(100_000);
  expect(start.value.id).toBe("a");
  expect(start.cuts).not.toEqual({});
  expect(readAll(value, start)).toEqual(value);
});

test("the pieces of any value make the whole", () => {
  const text = fc.nat(3).map((size) => "ab".repeat(30 ** size));
  const { node } = fc.letrec((tie) => ({
    node: fc.oneof(
      { maxDepth: 3 },
      text,
      fc.array(tie("node")),
      fc.dictionary(fc.constantFrom(..."abc1"), tie("node")),
    ),
  }));
  const property = fc.property(node, (value) => void expect(readAll(value, excerptOf(value))).toEqual(value));
  fc.assert(property, { seed: 20_260_104, numRuns: 100 });
});

test("JSON is indented before it is cut, and a partly masked text stays so", () => {
  const text = JSON.stringify(many(10_000, (at) => ({ at, key: "(sensitive)" })));
  const { value, cuts } = excerptOf({ body: { $: "partial", text, reasons: ["name"] } });
  expect(value.body).toEqual({ $: "partial", reasons: ["name"], text: expect.stringMatching(/^\[\n {2}\{\n/) });
  expect(cuts).toEqual({ '["body"]': { length: JSON.stringify(JSON.parse(text), null, 2).length, isJson: true } });
});
