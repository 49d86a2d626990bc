/** Records what a scheduled plan found. It opens no review, and no plan or forge hears of it. */
import { type Audited, audited, nothingDone, withResult } from "@/lib/access/acts/audited";
import { type Act, authorize, perform } from "@/lib/access/acts/authorize";
import { type AuditedApp, recordAudit } from "@/lib/access/audit/record";
import type { Typed } from "@/lib/core/secrets/typed";
import { isExternal } from "@/lib/core/terraform/external-state";
import { appLabel } from "@/lib/core/terraform/workspace";
import type { Transaction } from "@/lib/platform/db/database";
import { ServiceError } from "@/lib/platform/process/errors";
import { type Context, systemContext } from "@/lib/platform/runtime/context";
import { baseOf } from "@/lib/review/plans/base";
import {
  type AppHint,
  type Destination,
  destinationOf,
  locatePlan,
  openDestination,
} from "@/lib/review/plans/destination";
import { planTasks } from "@/lib/review/plans/tasks";
import { bytesOfPlan, type PlanBytes } from "@/lib/review/plans/upload";
import { getApp } from "@/lib/state/apps/service";
import { type App, Part, type Version } from "@/lib/state/apps/tables";
import { maskAndStore } from "@/lib/state/masking/mask-and-store";
import { draftTyped } from "@/lib/state/masking/typed-text";
import { databaseNow } from "@/lib/state/sync/record-history";
import type { CheckMeta, SubmittedCheck } from "./json";
import { driftPath } from "./links";
import { requireMainline } from "./mainline";
import { dueAfter, rearmed, withDayOf } from "./schedule";
import { driftOf, summaryOf } from "./service";
import { settle } from "./settle";
import { type Check, columnsOfFound, loadFound, lockCheck, updateCheck } from "./store";
import type { CheckOrigin, DriftRow } from "./tables";
import { driftTasks, type PreparedCheck } from "./tasks";

type Result = SubmittedCheck["result"];

/** A plan's time has no fractions of a second. */
const TIMESTAMP_STEP_MS = 1000;

function submitting(app: AuditedApp | "any"): Act {
  const attempt = app === "any" ? "record a drift check" : "record a drift check of {app}";
  return { permission: "plan:submit", action: "drift.submit", attempt, app };
}

interface Arrival extends PreparedCheck {
  app: App;
  versionId: string | null;
  /** Names the state and providers that were planned with. */
  planned: string | null;
  origin: Typed<CheckOrigin>;
}

function standingAfter(check: Check, arrival: Arrival): Partial<DriftRow> {
  const { problem, plannedAt, versionId } = arrival;
  const isLatest = !check.problemAt || check.problemAt <= plannedAt;
  if (problem) {
    // It does not put the next check off, so a job that always fails becomes overdue.
    const dueAt = check.dueAt ?? dueAfter(check.completeAt ?? plannedAt, check);
    return { dueAt, ...(isLatest && { problem, problemAt: plannedAt }), ...(!check.checkedAt && { versionId }) };
  }
  const days = withDayOf(check.days, plannedAt);
  return {
    ...{ days, versionId, completeAt: plannedAt, unapplied: arrival.unapplied },
    refreshProof: arrival.provesRefresh ? arrival.planned : null,
    ...rearmed(check, dueAfter(plannedAt, { ...check, days })),
    ...(isLatest && { problem: null, problemAt: null }),
  };
}

/** A night on which nothing is new leaves no audit entry, so the log does not grow by the night either. */
async function record(tx: Transaction, context: Context, before: Check, arrival: Arrival): Promise<Audited<Result>> {
  const { runtime, actor } = context;
  const { app, found, plannedAt, origin } = arrival;
  if (before.checkedAt && plannedAt < before.checkedAt) return nothingDone("superseded");
  const result = arrival.problem ? "incomplete" : "recorded";
  const told = found && { ...columnsOfFound(before, found), checkedAt: plannedAt, submittedBy: actor.name, origin };
  const stored = await updateCheck(tx, before, { ...standingAfter(before, arrival), ...told });
  const { check, news, events } = found
    ? await settle(tx, runtime, app, stored, plannedAt)
    : { check: stored, events: [] };
  if (events.length > 0) await recordAudit(tx, systemContext(runtime), events);
  const isSame = !news && check.problem === before.problem && Boolean(check.checkedAt) === Boolean(before.checkedAt);
  if (isSame) return nothingDone(result);
  const event = {
    action: "drift.submit",
    phrase: "recorded {subject} of {app}",
    app,
    subject: { label: "a drift check", href: driftPath(app.id) },
    details: {
      drift: news,
      "drifted resources": found && check.outside,
      severity: check.severity ?? undefined,
      problem: arrival.problem ?? undefined,
    },
  };
  return audited(tx, context, event, result);
}

/** Whether the plan is known to have been made against the head, to be older, or neither. It refuses another state's. */
async function isOfHead(
  context: Context,
  app: App,
  head: Version | undefined,
  meta: CheckMeta,
): Promise<boolean | undefined> {
  const { base, baseVersionId } = await baseOf(context, app, head, meta);
  if (base !== "mismatch") return base === "confirmed" || isExternal(app) ? true : undefined;
  if (baseVersionId || (meta.lineage && meta.lineage === head?.lineage)) return false;
  const message = `This plan was not made against the state of ${appLabel(app)}, so it says nothing of its drift. Check the job's backend and workspace.`;
  throw new ServiceError("conflict", message, "wrong-app");
}

async function upload(
  context: Context,
  to: Destination,
  bytes: Uint8Array,
  meta: CheckMeta,
): Promise<Audited<SubmittedCheck>> {
  const { runtime, actor } = context;
  const { app, head } = await openDestination(runtime, to);
  const ofHead = await isOfHead(context, app, head, meta);
  const { lineage, serial, providers, ciUrl, file = {} } = meta;
  const planned = lineage && providers ? runtime.hasher.structure(JSON.stringify([lineage, serial, providers])) : null;
  const { ref, commit } = actor.job ?? meta;
  for (;;) {
    const { revision, refreshProof, found: stored } = await loadFound(runtime.db, app.id);
    const input = {
      bytes,
      file,
      stored,
      mustReport: planned !== null && planned === refreshProof,
      now: await databaseNow(runtime.db),
    };
    const done = await maskAndStore(
      runtime,
      Part.plans,
      app.id,
      async (knowledge) => {
        const prepared = await runtime.workers.run(driftTasks.prepareDriftCheck, { ...input, knowledge });
        return {
          ...prepared,
          admitOrigin: await draftTyped(runtime, app.id, { ref, commit, ciUrl }, prepared.lessons),
        };
      },
      async (tx, { admitOrigin, ...prepared }) => {
        const origin = await admitOrigin(tx);
        const check = await lockCheck(tx, app.id);
        // What this one builds on has been replaced meanwhile.
        if (check.revision !== revision) return undefined;
        const isCurrent = ofHead ?? (head?.storedAt.getTime() ?? 0) < prepared.plannedAt.getTime() + TIMESTAMP_STEP_MS;
        return record(tx, context, check, {
          ...prepared,
          app,
          origin,
          planned,
          versionId: isCurrent ? app.headId : null,
        });
      },
    );
    if (done) return withResult(done, { ...summaryOf(runtime, await driftOf(runtime, app)), result: done.result });
  }
}

export async function submitCheck(
  context: Context,
  appId: string,
  bytes: PlanBytes,
  meta: CheckMeta = {},
): Promise<SubmittedCheck> {
  const app = await getApp(context, appId);
  return perform(context, submitting(app), async () => {
    await requireMainline(context, meta);
    return upload(context, destinationOf(context, app), await bytesOfPlan(bytes), meta);
  });
}

/** Finds the app as for a plan. Only a plan file's own backend can make an app of a key that holds no state. */
export async function submitCheckByHint(
  context: Context,
  hint: AppHint,
  given: PlanBytes,
  meta: CheckMeta = {},
): Promise<SubmittedCheck> {
  await authorize(context, submitting("any"));
  const located = await locatePlan(context, hint, meta);
  if ("appId" in located) return submitCheck(context, located.appId, given, meta);
  const { app, to } = located;
  return perform(context, submitting(app), async () => {
    await requireMainline(context, meta);
    const isFirstPlan = hint.key && meta.serial === 0 && !meta.lineage;
    if ("source" in to && !isFirstPlan && !(await to.source.storage.get(to.key, { firstBytes: 1 })))
      throw new ServiceError("not-found", "No app goes by this name, and no state has it as its key. Check --app.");
    const bytes = await bytesOfPlan(given);
    await context.runtime.workers.run(planTasks.checkPlanUpload, bytes);
    return upload(context, to, bytes, meta);
  });
}
