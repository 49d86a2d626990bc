import fc from "fast-check";
import { expect, test } from "vitest";
import { mergeOrder } from "./merge-order";

test("expired, removed and overwritten versions keep their places", () => {
  expect(mergeOrder(["a", "b", "c"], ["c", "d"])).toEqual(["a", "b", "c", "d"]);
  expect(mergeOrder(["a", "b", "c"], ["a", "b", "d"])).toEqual(["a", "b", "c", "d"]);
  expect(mergeOrder(["a"], ["b"])).toEqual(["a", "b"]);
});

test("no version is lost or repeated, and neither order is disturbed", () => {
  const all = [..."abcdefghij"];
  fc.assert(
    fc.property(fc.subarray(all), fc.subarray(all), (known, listed) => {
      const merged = mergeOrder(known, listed);
      expect(merged.filter((id) => listed.includes(id))).toEqual(listed);
      expect(merged.filter((id) => known.includes(id))).toEqual(known);
    }),
    { seed: 7 },
  );
});
