/** What pages and routes make of a diff. None of it holds the thread that answers requests for a large one. */
import type { Diff } from "@/lib/core/diff/model";
import type { DiffAnswer, DiffOpening } from "@/lib/core/diff-view/model";
import { listingQuery, readFilter, readTarget } from "@/lib/core/diff-view/query";
import type { AssessedDiff } from "@/lib/core/findings/model";
import type { DiffJson, PlanJson } from "@/lib/core/report/schemas";
import { encodedAnswer } from "@/lib/platform/http/encoded";
import type { Runtime } from "@/lib/platform/runtime/runtime";
import { consult } from "./consult";
import { sourceOf } from "./large";
import { diffTasks } from "./tasks";

/** `params` is the page's own query. */
export async function openingOf(runtime: Runtime, diff: Diff, params: URLSearchParams): Promise<DiffOpening> {
  const opened = consult(runtime, diffTasks.openDiffScreen, diff, params.toString());
  const stored = sourceOf(diff)?.opening;
  if (stored?.listing.query !== listingQuery(readFilter(params), readTarget(params))) return opened;
  // The worker opens it meanwhile for the screen's next question, which reports any failure.
  opened.catch(() => {});
  return stored;
}

/** A route's answer to a question of the diff screen. */
export async function answerAbout(runtime: Runtime, diff: Diff, url: string): Promise<DiffAnswer> {
  return encodedAnswer(await consult(runtime, diffTasks.answerDiffScreen, diff, new URL(url).search));
}

/** A route's answer: what `statehouse diff` gives, and `added`. */
export async function diffAnswer<Added extends object = Record<never, never>>(
  runtime: Runtime,
  diff: Diff,
  added?: Added,
): Promise<DiffJson & Added> {
  return encodedAnswer(await consult(runtime, diffTasks.writeDiffJson, diff, added ?? {}));
}

/** A route's answer: `facts`, and what `statehouse show` gives, whose `checks` are named `terraformChecks`. */
export async function planAnswer<Facts extends { checks: unknown }>(
  runtime: Runtime,
  diff: AssessedDiff,
  facts: Facts,
): Promise<Facts & Omit<PlanJson, "checks"> & { terraformChecks: PlanJson["checks"] }> {
  return encodedAnswer(await consult(runtime, diffTasks.writePlanJson, diff, facts));
}
