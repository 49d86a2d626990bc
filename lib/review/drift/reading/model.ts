/** Pure, so that the browser may import it. */
import type { Path } from "@/lib/core/terraform/value";

/** Why a plan cannot show that an app is clean. */
export const problems = ["errored", "targeted", "deferred", "not-refreshed", "destroy"] as const;
export type Problem = (typeof problems)[number];

export const problemWords: Record<Problem, string> = {
  errored: "Planning failed",
  targeted: "The plan covered only some resources, as with -target",
  deferred: "The plan left some changes for later",
  "not-refreshed": "The plan did not refresh, as with -refresh=false",
  destroy: "The plan was made with -destroy",
};

export const asideReasons = ["repeated", "read-only", "ignored", "agreed"] as const;
export type AsideReason = (typeof asideReasons)[number];

export const asideWords: Record<AsideReason, string> = {
  repeated: "Another resource of this app manages it",
  "read-only": "The service changes it by itself",
  ignored: "It is in ignore_changes",
  agreed: "The configuration already says the same, or ignores it",
};

/** A difference that the refresh reported, and that is no drift. Its values are not kept. */
export interface Aside {
  address: string;
  path: Path;
  reason: AsideReason;
}

export const MOST_ASIDE = 500;
