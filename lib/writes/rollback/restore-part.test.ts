import { gzipSync } from "node:zlib";
import fc from "fast-check";
import { expect, test } from "vitest";
import { createHasher } from "@/lib/core/secrets/hasher";
import { formatKey } from "@/lib/core/terraform/address";
import { decrypt } from "@/lib/core/terraform/encryption";
import { keptForm, pickerOf, readAddresses } from "./picks";
import { restorePart } from "./restore";
import { sealed, stateOf } from "./testing";

const hasher = createHasher(Buffer.alloc(32, 1));

function merge(head, target, addresses, passphrase = undefined) {
  const isPicked = pickerOf(keptForm(readAddresses(addresses), hasher), hasher);
  return restorePart({
    head: Buffer.from(head),
    target: Buffer.from(target),
    serial: 9,
    isPicked,
    passphrase,
  }).toString();
}

/** Each with the modules that hold it. All lists are in Terraform's order. */
const MODULES = {
  "": [],
  "module.a": ["module.a"],
  "module.a.module.b[0]": ["module.a", "module.a.module.b", "module.a.module.b[0]"],
  "module.ab": ["module.ab"],
  'module.c["x"]': ["module.c", 'module.c["x"]'],
  'module.c["x\\"].y"]': ["module.c", 'module.c["x\\"].y"]'],
};
const RESOURCES = [
  ["data", "one", [undefined]],
  ["managed", "counted", [0, 2, 10]],
  ["managed", "each", ["", "0", 'a","b', "a.b[0]", "é☃$" + "{x}"]],
  ["managed", "one", [undefined]],
];
const VALUES = [
  "12345678901234567890123",
  "1.10",
  "1E+2",
  "-0",
  '"\\u003c\\\\"',
  '"]},{\\"serial\\": 1"',
  '{"serial":1,"__proto__":["é"]}',
];
const places = Object.entries(MODULES).flatMap(([module, names]) =>
  RESOURCES.flatMap(([mode, name, keys]) => {
    const resource = `${module && `${module}.`}${mode === "data" ? "data." : ""}t.${name}`;
    return keys.flatMap((key) =>
      [undefined, "00ff00ff"].map((deposed) => ({
        ...{ module, mode, name, key, deposed, resource },
        names: [...names, resource, resource + formatKey(key)],
      })),
    );
  }),
);

/** Prints a state from scratch, with literals that no parser would print again. */
function print(values, serial, indent, marker) {
  const literals = [];
  const raw = (text) => `@${literals.push(text) - 1}@`;
  const resources = new Map();
  for (const [at, { module, mode, name, key, deposed, resource }] of places.entries()) {
    if (values[at] === null) continue;
    const entry = resources.get(resource) ?? {
      module: module || undefined,
      mode,
      type: "t",
      name,
      provider: 'provider["a/b/c"]',
      instances: [],
      future: raw("1.0"),
    };
    resources.set(resource, entry);
    const value = raw(values[at]);
    entry.instances.push({
      index_key: key,
      deposed,
      attributes: { value },
      sensitive_attributes: [],
      identity: { value },
      private: `${values[at].length}`,
      future: value,
    });
  }
  const outputs = { o: { value: raw(`${marker}0000000000000000000001`), type: "number" } };
  const state = {
    version: 4,
    terraform_version: `1.${marker}.0`,
    serial,
    lineage: "l",
    outputs,
    resources: [...resources.values()],
    check_results: [{ marker }],
    future: marker,
  };
  return JSON.stringify(state, null, indent).replace(/"@(\d+)@"/g, (_, at) => literals[at]);
}

test("the result is, byte for byte, the head with only the ticked instances from the older version", () => {
  const side = fc.array(fc.oneof(fc.constant(null), fc.constantFrom(...VALUES)), {
    minLength: places.length,
    maxLength: places.length,
  });
  const sparse = fc
    .tuple(side, fc.integer({ min: 1, max: 40 }))
    .map(([values, every]) => values.map((value, at) => (at % every ? null : value)));
  const ticks = fc.subarray([...new Set(places.flatMap(({ names }) => names))], { minLength: 1, maxLength: 12 });
  let merged = 0;
  fc.assert(
    fc.property(
      fc.oneof(side, sparse),
      fc.oneof(side, sparse),
      ticks,
      fc.constantFrom(0, 2),
      (now, then, ticked, indent) => {
        const wanted = places.map(({ names }, at) =>
          names.some((name) => ticked.includes(name)) ? then[at] : now[at],
        );
        const attempt = () => merge(print(now, 5, indent, 2), print(then, 3, indent, 1), ticked);
        if (wanted.every((value, at) => value === now[at]))
          return void expect(attempt).toThrow("the same in the current state");
        expect(attempt()).toBe(print(wanted, 9, indent, 2));
        merged++;
      },
    ),
    { seed: 18, numRuns: 200 },
  );
  expect(merged).toBeGreaterThan(100);
});

const [A, B] = ['provider["a/b/c"].east', 'provider["a/b/c"].west'];

test("a resource keeps the head's provider while one of its instances stays, and otherwise takes the older one", () => {
  const older = stateOf(1, { "t.r[0]": { id: "0", $provider: A }, "t.r[1]": "1" });
  const head = stateOf(2, { "t.r[1]": { id: "1", $provider: B } });
  expect(merge(head, older, ["t.r[0]"])).toBe(stateOf(9, { "t.r[0]": { id: "0", $provider: B }, "t.r[1]": "1" }));
  expect(merge(head, older, ["t.r"])).toBe(older.replace('"serial": 1', '"serial": 9'));
});

test("instances with their own providers, as in OpenTofu, mix only if those are of one block", () => {
  const under = (provider) => ({ id: "x", $: { provider } });
  const head = stateOf(2, { 't.r["b"]': under(`${A}["b"]`) });
  expect(merge(head, stateOf(1, { 't.r["a"]': under(`${A}["a"]`) }), ['t.r["a"]'])).toContain('east[\\"a\\"]');
  for (const held of [under(`${B}["a"]`), "x"])
    expect(() => merge(head, stateOf(1, { 't.r["a"]': held }), ['t.r["a"]'])).toThrow(
      "Restore all its instances together",
    );
});

test("the result is encrypted just if the head is, under the head's key", () => {
  const [older, head] = [stateOf(1, { "t.a": "é", "t.b": "old" }), stateOf(2, { "t.b": "new" })];
  const wanted = stateOf(9, { "t.a": "é", "t.b": "new" });
  const sealedHead = sealed(head, "secret");
  for (const target of [older, sealed(older, "secret")]) {
    const result = merge(sealedHead, target, ["t.a"], "secret");
    expect(JSON.parse(result)).toMatchObject({ serial: 9, meta: JSON.parse(sealedHead).meta });
    expect(decrypt(result, "secret")).toBe(wanted);
    expect(merge(head, target, ["t.a"], "secret")).toBe(wanted);
  }
});

test("files as people save them, and heads with no list of resources", () => {
  const [older, head] = [stateOf(1, { "t.a": "é" }), stateOf(2, { "t.b": "b" })];
  const wanted = stateOf(9, { "t.a": "é", "t.b": "b" });
  for (const save of [(text) => `\ufeff${text}`, (text) => Buffer.from(`\ufeff${text}`, "utf16le"), gzipSync])
    expect(merge(save(head), save(older), ["t.a"])).toBe(wanted);
  const crlf = (text) => text.replaceAll("\n", "\r\n");
  expect(merge(crlf(head), crlf(older), ["t.a"])).toBe(crlf(wanted));
  for (const resources of [undefined, null, []])
    expect(JSON.parse(merge(stateOf(2, {}, { resources }), older, ["t.a"]))).toEqual({
      ...JSON.parse(older),
      serial: 9,
    });
});
