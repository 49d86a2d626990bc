import { expect, test } from "vitest";
import { tallyOf } from "@/lib/insight/evidence/readme";
import { restoredInWords } from "./change-words";

test.each([
  [null, null, "Rollback"],
  [1, "Restored 1 resource", "Some resources restored"],
  [3, "Restored 3 resources", "Some resources restored"],
])("only a whole rollback is called one (restored: %s)", (restored, label, tally) => {
  const change = { outcome: "rollback", rollback: { restored } };
  expect([restoredInWords(change), tallyOf(change)]).toEqual([label, tally]);
});
