/** How a version's review is put to people. */
import { plural } from "@/lib/core/text/words";
import { diffPath } from "@/lib/state/apps/links";
import type { App, OwnWrite, Version } from "@/lib/state/apps/tables";
import type { Attribution } from "./attribute";
import type { ReviewOutcome } from "./outcomes";

export interface Observed {
  version: Version;
  attribution: Attribution;
  own?: OwnWrite;
  /** Who ran the apply through the gate that it came from. */
  applier?: string;
}

export function serialOf(version: Version): string {
  return version.serial === null ? "an unreadable version" : `serial ${version.serial}`;
}

export function writerOf({ version, own, applier }: Observed): string | undefined {
  return own?.actorName ?? applier ?? version.writer?.who;
}

export function historyPath(app: App): string {
  return `/apps/${app.id}/history`;
}

/** For a plan's timeline. */
export function resultSentence(version: Version, { outcome, differenceCount }: Attribution): string {
  const state = `The stored state (${serialOf(version)})`;
  if (outcome === "as-approved") return `${state} matches the plan.`;
  if (outcome === "partly")
    return `${state} holds part of the plan, with ${plural(differenceCount, "change")} missing.`;
  if (outcome === "apply-failed") return `${state} was written by an apply that did not succeed.`;
  if (outcome === "differs") return `${state} differs from the plan in ${plural(differenceCount, "place")}.`;
  return `${state} could not be fully compared with the plan.`;
}

/** The page that best shows what an outcome means. */
export function outcomePath(app: App, version: Version, outcome: ReviewOutcome): string {
  return outcome === "as-approved" ? diffPath(app.id, version.id) : historyPath(app);
}
