import { hash } from "node:crypto";
import fc from "fast-check";
import { expect, test } from "vitest";
import { differingIds, packDigests } from "./manifest";

const idOf = (n: number) => hash("sha256", String(n), "base64url").slice(0, 16);
const all = Array.from({ length: 30 }, (_, n) => idOf(n));
const manifests = fc.oneof(fc.subarray(all), fc.subarray(all, { minLength: 27 }), fc.shuffledSubarray(all));

test("the differing ids are exactly those that one manifest lacks, in their order", () => {
  fc.assert(
    fc.property(manifests, manifests, (before, after) => {
      expect(differingIds(packDigests(before), packDigests(after))).toEqual({
        before: before.filter((id) => !after.includes(id)),
        after: after.filter((id) => !before.includes(id)),
      });
    }),
    { seed: 9, numRuns: 1000 },
  );
});
