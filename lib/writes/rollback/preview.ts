import type { Diff } from "@/lib/core/diff/model";
import type { Context } from "@/lib/platform/runtime/context";
import type { Runtime } from "@/lib/platform/runtime/runtime";
import { openPlansOf } from "@/lib/review/plans/list";
import { ruleFor } from "@/lib/review/plans/rules";
import { getApp } from "@/lib/state/apps/service";
import type { App, Version } from "@/lib/state/apps/tables";
import { findVersion } from "@/lib/state/apps/version-store";
import { diffVersions } from "@/lib/state/browse/compare";
import { checkRollback, historyOf, type RollbackCheck } from "./check";
import { type Judgement, judgeRollback } from "./existing";
import type { Impact } from "./impact";
import type { Rollback } from "./tables";
import { type Warning, warningsOf } from "./warnings";

export interface Preview extends RollbackCheck {
  /** Absent when the target holds no readable state. */
  effects?: Effects;
}

export interface Effects extends Judgement {
  /** The head, unless that cannot be read. */
  diffFrom: Version;
  diff: Diff;
  stalePlans: { id: string; title: string }[];
  warnings: Warning[];
  secondOperator: boolean;
}

/** Reads the key from the bucket, so that the head shown is the one there now. Anyone who sees the app may look. */
export async function previewRollback(context: Context, appId: string, to: string): Promise<Preview> {
  const { runtime } = context;
  const check = await checkRollback(runtime, await getApp(context, appId), to);
  const { app, head, target } = check;
  if (target.status !== "indexed") return check;
  const judgement = await judgeRollback(runtime, check);
  const { lastReadable } = judgement;
  const diffFrom = head?.status === "deleted" || head?.status === "empty" ? head : lastReadable;
  const plans = await openPlansOf(runtime, app.id);
  const effects = {
    ...judgement,
    diffFrom,
    diff: await diffVersions(runtime, app, { before: diffFrom, after: target }),
    stalePlans: plans
      .filter(({ standing }) => standing.status !== "stale")
      .map(({ plan }) => ({ id: plan.id, title: plan.title })),
    warnings: await warningsOf(runtime, check, lastReadable),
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
  return judgeRollback(runtime, { app, target, history: all.slice(replaced) });
}

export async function canUndo({ db }: Runtime, { appId, expectedHead }: Rollback): Promise<boolean> {
  const replaced = await findVersion(db, appId, expectedHead);
  return replaced?.status === "indexed" && !replaced.gone;
}
