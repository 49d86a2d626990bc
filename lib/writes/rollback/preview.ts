import type { Diff } from "@/lib/core/diff/model";
import type { Context } from "@/lib/platform/runtime/context";
import type { Runtime } from "@/lib/platform/runtime/runtime";
import { openPlansOf } from "@/lib/review/plans/list";
import { ruleFor } from "@/lib/review/plans/rules";
import { getApp } from "@/lib/state/apps/service";
import type { App, Version } from "@/lib/state/apps/tables";
import { findVersion } from "@/lib/state/apps/version-store";
import { diffVersions } from "@/lib/state/browse/compare";
import { labelsOf } from "@/lib/state/browse/resources";
import { type RevertedPlan, revertedPlans } from "./approved";
import { checkRollback, historyOf, type RollbackCheck } from "./check";
import { type Judgement, judgeRollback } from "./existing";
import { type Impact, impactOf } from "./impact";
import { whyNotMerge } from "./part";
import { warningsOfPart } from "./part-warnings";
import { rehearse } from "./prepare";
import { shortened } from "./selection";
import type { Rollback } from "./tables";
import { type Choice, choicesOf, spelledOut } from "./ticks";
import { type Warning, warningsOf } from "./warnings";

export interface Preview extends RollbackCheck {
  /** Absent when the target holds no readable state, or the head of a restore does not. */
  effects?: Effects;
}

export interface Effects extends Judgement {
  /** The head, unless that cannot be read. */
  diffFrom: Version;
  diff: Diff;
  revertedPlans: RevertedPlan[];
  stalePlans: { id: string; title: string }[];
  warnings: Warning[];
  secondOperator: boolean;
}

type Change = Omit<Effects, "revertedPlans" | "stalePlans" | "secondOperator">;

async function changeOfWhole(runtime: Runtime, check: RollbackCheck): Promise<Change> {
  const { app, head, target } = check;
  const judgement = await judgeRollback(runtime, check);
  const { lastReadable } = judgement;
  const diffFrom = head?.status === "deleted" || head?.status === "empty" ? head : lastReadable;
  const diff = await diffVersions(runtime, app, { before: diffFrom, after: target });
  return { ...judgement, diffFrom, diff, warnings: await warningsOf(runtime, check, lastReadable) };
}

/** All that is not selected stays the head's, so a restore is judged against that. */
async function changeOfPart(runtime: Runtime, check: RollbackCheck): Promise<Change | undefined> {
  const { head, part } = check;
  if (!head || !part) return undefined;
  const impact = impactOf(part.diff);
  const warnings = [
    ...(await warningsOfPart(runtime, check, part, impact.resurrected)),
    ...(await warningsOf(runtime, check, head)),
  ];
  return { ...impact, lastReadable: head, lastApplied: head, diffFrom: head, diff: part.diff, warnings };
}

/**
 * Reads the key from the bucket, so that the head shown is the one there now. Anyone who sees the app may look.
 * `addresses` come from `readAddresses`, or are a kept selection.
 */
export async function previewRollback(
  context: Context,
  appId: string,
  to: string,
  addresses?: readonly string[],
): Promise<Preview> {
  const { runtime } = context;
  const check = await checkRollback(runtime, await getApp(context, appId), { to, addresses });
  const { app, target, partial } = check;
  if (check.part?.joinsUnderAlias) check.obstacle ??= await rehearse(runtime, check);
  const change = target.status === "indexed" && (await (partial ? changeOfPart : changeOfWhole)(runtime, check));
  if (!change) return check;
  const plans = await openPlansOf(runtime, app.id);
  const effects = {
    ...change,
    revertedPlans: await revertedPlans(runtime, check, change.diff),
    stalePlans: plans
      .filter(({ standing }) => standing.status !== "stale")
      .map(({ plan }) => ({ id: plan.id, title: plan.title })),
    secondOperator: (await ruleFor(runtime.db, app)).secondOperator,
  };
  return { ...check, effects };
}

/** What a finished rollback left to tidy up. Undefined if the index no longer has its versions. */
export async function impactOfDone(runtime: Runtime, app: App, rollback: Rollback): Promise<Impact | undefined> {
  const all = await historyOf(runtime, app);
  const target = all.find(({ id }) => id === rollback.toVersionId);
  const replaced = all.findIndex(({ id }) => id === rollback.expectedHead);
  if (target?.status !== "indexed" || replaced < 0) return undefined;
  if (!rollback.selection) return judgeRollback(runtime, { app, target, history: all.slice(replaced) });
  const [before, after] = [all[replaced], all.find(({ id }) => id === rollback.versionId)];
  if (before?.status !== "indexed" || after?.status !== "indexed") return undefined;
  return impactOf(await diffVersions(runtime, app, { before, after }));
}

export async function canUndo({ db }: Runtime, { appId, expectedHead }: Rollback): Promise<boolean> {
  const replaced = await findVersion(db, appId, expectedHead);
  return replaced?.status === "indexed" && !replaced.gone;
}

/** What could be ticked. Nothing, where only a whole rollback is possible. */
export async function choicesFor(runtime: Runtime, { app, head, target }: Preview): Promise<Choice[]> {
  if (target.status !== "indexed" || whyNotMerge(head, target)) return [];
  return choicesOf(await diffVersions(runtime, app, { before: head, after: target }));
}

/** What the form sends. Thousands of addresses would outgrow a request, and nobody could read them in the result. */
export async function addressesToSend(
  runtime: Runtime,
  { app, head, target, part }: Preview,
): Promise<string[] | undefined> {
  if (!head || !part || spelledOut(part.addresses)) return part?.addresses;
  const labels = [...(await labelsOf(runtime, app, head)), ...(await labelsOf(runtime, app, target))];
  return shortened(part.addresses, [...new Set(labels.map(({ address }) => address))]);
}
