import { expect, test } from "vitest";
import type { Member } from "@/lib/review/change-sets/members";
import { sinceReview } from "./reading";

function memberOf(id: string, verdict?: { lapsed: string | null }): Member {
  const verdicts = verdict ? [{ id: "me", planId: id, revision: 1, at: "2026-01-01T00:00:00Z", ...verdict }] : [];
  const revision = { sameSince: 1, createdAt: new Date("2026-01-02") };
  return { plan: { id, revision: 2 }, revision, standing: { verdicts } } as never;
}

test("there is no view of what differs when it would show every plan whole", () => {
  expect(sinceReview([memberOf("old", { lapsed: null }), memberOf("new")], "me")).toHaveLength(2);
  expect(sinceReview([memberOf("old", { lapsed: "The apply failed." }), memberOf("new")], "me")).toBeUndefined();
});
