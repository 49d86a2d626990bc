import fc from "fast-check";
import { expect, test } from "vitest";
import { overlaps, startsWith } from "./equality";
import { PathSet } from "./path-set";

const path = fc.array(fc.constantFrom("a", "b", 0, "0", 1), { maxLength: 4 });

test("a set of paths answers as comparing with each of them would", () => {
  fc.assert(
    fc.property(fc.array(path, { maxLength: 5 }), path, (members, asked) => {
      const set = new PathSet(members);
      expect(set.covers(asked)).toBe(members.some((member) => startsWith(asked, member)));
      expect(set.overlaps(asked)).toBe(members.some((member) => overlaps(asked, member)));
    }),
    { seed: 20_260_103, numRuns: 1000 },
  );
});
