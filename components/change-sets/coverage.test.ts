import { expect, test } from "vitest";
import { ownVerdictsInWords, whyNoApproval } from "./coverage";

/** Each is an app, its status, and why it cannot be approved. */
function wordsFor(...given: [string, string, string | null][]) {
  const plans = given.map(([id, status, approve]) => ({ id, status, revision: 1, leftOut: { approve } }));
  const shown = new Map(plans.map((plan) => [plan.id, plan]));
  return whyNoApproval(plans as never, shown as never, (ids) => ids.join(" and "));
}

test("a reason that holds for only some plans names them, and applied ones give none", () => {
  const applied: [string, string, string] = ["dns", "applied", "It has been applied."];
  expect(wordsFor(applied, ["net", "failed", "It failed."], ["web", "stale", "It is stale."])).toBe(
    "net: It failed. web: It is stale.",
  );
  expect(wordsFor(["net", "open", "You wrote it."], ["web", "open", "You wrote it."])).toBe("You wrote it.");
  expect(wordsFor(applied)).toBe("");
  expect(wordsFor(["net", "failed", "It failed."], ["web", "open", null])).toBe("");
});

test("once an apply has begun, the reader's verdicts are counted as of what is left", () => {
  const approved = { status: "approved", ownVerdict: "approve", appliedEarlier: [] };
  const applied = { status: "applied", ownVerdict: null, appliedEarlier: [] };
  expect(ownVerdictsInWords([approved, approved] as never)).toBe("You approved 2 plans.");
  expect(ownVerdictsInWords([applied, approved] as never)).toBe("Of what is left to apply, you approved 1 plan.");
  expect(ownVerdictsInWords([applied] as never)).toBe("");
});
