import { expect, test } from "vitest";
import { stateDiffFrom, stateWith } from "@/lib/core/diff/testing";
import { impactOf } from "./impact";

const counted = (...ids) => stateWith(ids.map((id, index) => [`x.n[${index}]`, { id }]));

test("an orphan is not imported over the object that shifts to its address", () => {
  const { orphaned, resurrected, importBlocks } = impactOf(stateDiffFrom(counted("new", "one"), counted("one")));
  expect([orphaned, resurrected]).toEqual([["x.n[0]"], []]);
  expect(importBlocks).toMatch(/^# An object that still exists has this address.*\n# import \{/);
});
