import { expect, test } from "vitest";
import { adviceOnDiverged } from "./advice";

const none = { count: 0, addresses: [] };
const one = { count: 1, addresses: ["thing.a"] };
const sides = { onlyRefused: none, onlyCurrent: one, contested: none, changed: 0, whyNotAdd: null };

test("a refused write is called safe to dismiss only if the state knows of all its objects", () => {
  expect(adviceOnDiverged(sides, false)).toContain("you can dismiss");
  for (const unknown of [{ contested: one }, { onlyRefused: one }, { contested: one, onlyRefused: one }])
    expect(adviceOnDiverged({ ...sides, ...unknown }, true)).not.toContain("you can dismiss");
  expect(adviceOnDiverged({ ...sides, contested: one }, false)).toContain("lose track of one");
});
