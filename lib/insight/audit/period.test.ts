import { expect, test } from "vitest";
import { periodOf, reportFilter } from "./filter";
import { presetPeriod } from "./period";

test.each([
  ["last-month", "2024-03-31T23:59:59Z", "2024-02-01", "2024-02-29"],
  ["last-month", "2026-01-01T00:00:00Z", "2025-12-01", "2025-12-31"],
  ["this-month", "2026-03-01T00:30:00+02:00", "2026-02-01", "2026-02-28"],
  ["last-quarter", "2026-02-10T12:00:00Z", "2025-10-01", "2025-12-31"],
  ["last-quarter", "2026-12-31T23:59:59Z", "2026-07-01", "2026-09-30"],
  ["this-quarter", "2026-04-01T00:00:00Z", "2026-04-01", "2026-04-01"],
  ["this-year", "2026-06-15T12:00:00Z", "2026-01-01", "2026-06-15"],
  ["last-year", "2026-06-15T12:00:00Z", "2025-01-01", "2025-12-31"],
  ["last-30-days", "2026-03-01T12:00:00Z", "2026-01-31", "2026-03-01"],
] as const)("%s at %s is %s to %s", (preset, now, from, to) => {
  expect(presetPeriod(preset, new Date(now))).toEqual({ from, to });
});

test("a preset that is mistyped, or given beside dates, is refused", () => {
  expect(reportFilter.safeParse({ period: "last quarter" }).error?.issues[0]?.message).toContain("last-quarter");
  expect(() => periodOf({ period: "last-year", from: "2020-01-01" })).toThrow("not both");
});
