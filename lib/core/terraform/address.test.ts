import fc from "fast-check";
import { expect, test } from "vitest";
import { compareIdentities, formatAddress, moduleSteps, parseAddress, resourceOf } from "./address";

test("keys are quoted as Terraform quotes them", () => {
  const key = 'a"\\\n$' + "{x}%{y}\u00a0é😀";
  expect(formatAddress({ module: "", mode: "data", type: "t", name: "n", key })).toBe(
    'data.t.n["a\\"\\\\\\n$$' + '{x}%%{y}\\u00a0é😀"]',
  );
});

test("any address reads back as its parts", () => {
  const awkward = fc.string({ unit: fc.constantFrom(...'$%{}."\\[] \n\u00a0u0') });
  fc.assert(
    fc.property(fc.oneof(fc.nat(), awkward, fc.string({ unit: "binary" })), (key) => {
      const parts = { module: 'module.a["x.y]"].module.b[0]', mode: "managed", type: "t", name: "n-é", key };
      expect(parseAddress(formatAddress(parts))).toEqual(parts);
      expect(resourceOf(formatAddress(parts))).toBe("module.a.module.b.t.n-é");
    }),
    { seed: 1, numRuns: 500 },
  );
});

test("a module path splits outside its keys, and is not a resource", () => {
  expect(moduleSteps('module.a["module.x"].module.b')).toEqual(['module.a["module.x"]', "module.b"]);
  expect(parseAddress("module.a")).toBeUndefined();
});

test("no key sorts first, then numbers by value, then strings", () => {
  const sorted = ["t.n", "t.n[2]", "t.n[10]", 't.n["0"]', "module.m[2].t.n", "module.m[10].t.n"];
  expect(sorted.toReversed().map(parseAddress).sort(compareIdentities).map(formatAddress)).toEqual(sorted);
});
