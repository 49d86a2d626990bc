import type { Diff } from "@/lib/core/diff/model";
import type { Context } from "@/lib/platform/runtime/context";
import type { Runtime } from "@/lib/platform/runtime/runtime";
import { openPlansOf } from "@/lib/review/plans/list";
import { ruleFor } from "@/lib/review/plans/rules";
import { getApp } from "@/lib/state/apps/service";
import type { App, Version } from "@/lib/state/apps/tables";
import { findVersion } from "@/lib/state/apps/version-store";
import { diffVersions } from "@/lib/state/browse/compare";
import { versionOf } from "@/lib/state/browse/versions";
import { checkRollback, historyOf, type RollbackCheck } from "./check";
import { acrossLineages, type Impact, impactOf } from "./impact";
import { usesOurLocks } from "./locking";
import type { Rollback } from "./tables";

export interface Preview extends RollbackCheck {
  /** Absent when the target holds no readable state. */
  effects?: Effects;
}

export interface Effects extends Impact {
  /** The newest readable version, which stands for what exists. It is the head, unless that is deleted or damaged. */
  lastReadable: Version;
  /** The head, unless that cannot be read. */
  diffFrom: Version;
  diff: Diff;
  stalePlans: { id: string; title: string }[];
  warnings: { code: string; title: string; message: string }[];
  secondOperator: boolean;
}

const NO_LOCK =
  "This app has never been seen to use a lock that Statehouse can take, so an apply could overwrite the rollback. Make sure that none is running.";

type Past = Pick<RollbackCheck, "app" | "history" | "target">;

async function findLastReadable(
  runtime: Runtime,
  { app, history, target }: Past,
  ownLineage = false,
): Promise<Version> {
  for (const listed of history) {
    const version = listed.status === "pending" ? await versionOf(runtime, app, listed.id) : listed;
    if (version.status === "indexed" && (!ownLineage || version.lineage === target.lineage)) return version;
  }
  return target;
}

/** Deleting or overwriting a state destroys nothing, so what exists is still what the last one recorded. */
async function findImpact(runtime: Runtime, past: Past, lastReadable: Version): Promise<Impact> {
  const { app, target } = past;
  const since = async (before: Version): Promise<Impact> =>
    impactOf(await diffVersions(runtime, app, { before, after: target }));
  if (lastReadable.lineage === target.lineage) return since(lastReadable);
  return acrossLineages(await since(await findLastReadable(runtime, past, true)), await since(lastReadable));
}

async function warningsOf(runtime: Runtime, check: RollbackCheck, lastReadable: Version): Promise<Effects["warnings"]> {
  const warnings: Effects["warnings"] = [];
  if (!(await usesOurLocks(runtime, check))) {
    warnings.push({
      code: "no-lock",
      title: "A running apply would not notice this rollback",
      message: [NO_LOCK, check.source.locks.unseenKind?.whenWriting].filter(Boolean).join(" "),
    });
  }
  if (check.envelope && !lastReadable.encrypted) {
    warnings.push({
      code: "encrypted-again",
      title: "The state becomes encrypted again",
      message: "This version is encrypted and the latest is not. OpenTofu will need its encryption settings back.",
    });
  }
  return warnings;
}

/** Reads the key from the bucket, so that the head shown is the one there now. Anyone who sees the app may look. */
export async function previewRollback(context: Context, appId: string, to: string): Promise<Preview> {
  const { runtime } = context;
  const check = await checkRollback(runtime, await getApp(context, appId), to);
  const { app, head, target } = check;
  if (target.status !== "indexed") return check;
  const lastReadable = await findLastReadable(runtime, check);
  const diffFrom = head?.status === "deleted" || head?.status === "empty" ? head : lastReadable;
  const plans = await openPlansOf(runtime, app.id);
  const effects = {
    ...(await findImpact(runtime, check, lastReadable)),
    lastReadable,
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
  const past = { app, target, history: all.slice(replaced) };
  return findImpact(runtime, past, await findLastReadable(runtime, past));
}

export async function canUndo({ db }: Runtime, { appId, expectedHead }: Rollback): Promise<boolean> {
  const replaced = await findVersion(db, appId, expectedHead);
  return replaced?.status === "indexed" && !replaced.gone;
}
