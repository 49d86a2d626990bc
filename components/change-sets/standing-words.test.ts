import { expect, test } from "vitest";
import type { SetState } from "@/lib/insight/change-sets/state";
import { headlineOf, linesOf } from "./standing-words";
import { named, planOf } from "./testing";

function greenSet(status: string, merged: boolean): SetState["set"] {
  return { status, canMerge: true, coversEverything: true, obstacles: [], pullRequest: { merged } } as never;
}

test("a set is not shown green while one of its results differs", () => {
  const plans = [planOf("net", { status: "applied", result: "differs" }), planOf("web")];
  const set = greenSet("approved", false);
  expect(headlineOf({ set, plans })).toMatchObject({ text: "Partly applied, and not as approved", tone: "danger" });
  expect(linesOf({ set, plans, named })).toContain("That does not hold the merge.");
  expect(headlineOf({ set, plans: plans.slice(1) })).toMatchObject({ text: "Ready to merge", tone: "success" });
});

test("an applied set says that it was merged, and which results could not be compared", () => {
  const plans = [planOf("net", { status: "applied", result: "unverified" })];
  const set = greenSet("applied", true);
  expect(headlineOf({ set, plans }).text).toBe("Merged and applied");
  expect(linesOf({ set, plans, named })).toEqual([expect.stringContaining("net could not be fully compared")]);
});
