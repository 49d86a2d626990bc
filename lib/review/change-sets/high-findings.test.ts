import { expect, test } from "vitest";
import { coverageOfPlans } from "./high-findings";

const plan = (unjudged, { low = 0, changeCount = 3 } = {}) => ({
  revision: { unjudged, changeCount, counts: {}, findingCounts: { high: 0, medium: 0, low } },
});

test("a comment says “No findings” only with a count, and never for a plan that nobody counted", () => {
  expect(coverageOfPlans([plan(1), plan(2)])).toBe("No findings. 3 changes not assessed for risk.");
  expect(coverageOfPlans([plan(1), plan(0, { low: 1 })])).toBe("1 change not assessed for risk.");
  expect(coverageOfPlans([plan(1), plan(null)])).toMatch(/^An earlier release/);
  expect(coverageOfPlans([plan(null, { changeCount: 0 })])).toBe("");
});
