import { type Audited, withResult } from "@/lib/access/acts/audited";
import { type Act, authorize, perform } from "@/lib/access/acts/authorize";
import type { AuditedApp } from "@/lib/access/audit/record";
import { appLabel } from "@/lib/core/terraform/workspace";
import { parseInput } from "@/lib/platform/http/body";
import { ServiceError } from "@/lib/platform/process/errors";
import type { Context } from "@/lib/platform/runtime/context";
import { vouchedAuthorOf } from "@/lib/review/authors/vouch";
import { formerReads, refreshNeeded, remoteStateReads, unitOf } from "@/lib/review/dependencies/needs";
import { findMergedSet } from "@/lib/review/membership/merged";
import { originOf } from "@/lib/review/membership/origin";
import { requireNotOutrun } from "@/lib/review/membership/outrun";
import { asOwnRepository, requireOwnPlan } from "@/lib/review/membership/own-repository";
import { getApp } from "@/lib/state/apps/service";
import { Part } from "@/lib/state/apps/tables";
import { maskAndStore } from "@/lib/state/masking/mask-and-store";
import { draftTyped } from "@/lib/state/masking/typed-text";
import { about } from "./acts";
import { baseOf } from "./base";
import { type AppHint, type Destination, destinationOf, locatePlan, openDestination } from "./destination";
import { checkDrafter } from "./draft-checks";
import { type PlanMeta, planMeta } from "./meta";
import { recordUpload, requireRevisable, type UploadTexts } from "./record";
import { getPlan, type PlanDetail } from "./service";
import { loadPlanDetail } from "./store";
import type { PlanRow } from "./tables";
import { planTasks } from "./tasks";
import { markOutdated } from "./upstreams";

/** A function is called only once the caller is authorised. */
export type PlanBytes = Uint8Array | (() => Promise<Uint8Array>);

export function submitting(app: AuditedApp | "any"): Act {
  const attempt = app === "any" ? "submit a plan" : "submit a plan for {app}";
  return { permission: "plan:submit", action: "plan.submit", attempt, app };
}

export async function bytesOfPlan(bytes: PlanBytes): Promise<Uint8Array> {
  return typeof bytes === "function" ? bytes() : bytes;
}

async function upload(
  context: Context,
  /** `plan` is the one that is to be revised. */
  to: Destination & { plan?: PlanRow },
  given: PlanBytes,
  givenMeta: PlanMeta,
): Promise<Audited<PlanDetail>> {
  const { runtime, actor } = context;
  const meta = asOwnRepository(actor, parseInput(planMeta, givenMeta), to.plan?.ref);
  const bytes = await bytesOfPlan(given);
  const { app, head } = await openDestination(runtime, to);
  const base = await baseOf(context, app, head, meta);
  const { title, description, repository, ref, commit, pullRequest, ciUrl, sourceDigest, sourceOutline } = meta;
  const defaultTitle = meta.detectedTitle ?? ref ?? `Plan for ${appLabel(app)}`;
  const texts: UploadTexts = { title, description, repository, ref, commit, pullRequest, ciUrl, defaultTitle };
  const origin = originOf({ repository, ref: ref ?? "", commit, pullRequest });
  if (ref) await requireNotOutrun(runtime, origin);
  const mergedSetId = ref && !to.plan ? (await findMergedSet(runtime, origin)).id : undefined;
  const vouchedAuthor = actor.job && (await vouchedAuthorOf(runtime, actor.job, origin.pullRequest));
  const draftChecks = checkDrafter(runtime, app.id, givenMeta.reports, bytes);
  const recorded = await maskAndStore(
    runtime,
    Part.plans,
    app.id,
    async (knowledge) => {
      const prepared = await runtime.workers.run(planTasks.preparePlan, {
        bytes,
        knowledge,
        sourceDigest,
        sourceOutline,
        sourceTrace: meta.sourceTrace,
      });
      const reads = await remoteStateReads(runtime, app, prepared.remoteReads);
      const former = ref && !prepared.fields.noChanges ? await formerReads(runtime, app, head?.id, reads) : [];
      const needs = { reads: [...reads, ...former], unit: unitOf(origin.repositoryKey, meta) };
      await refreshNeeded(runtime, app, needs);
      const admitTexts = await draftTyped(runtime, app.id, texts, prepared.lessons);
      // After the texts, whose draft learns the plan's own secrets.
      return { ...prepared, needs, admitTexts, admitChecks: await draftChecks(prepared.fields.plan) };
    },
    async (tx, { fields, needs, admitTexts, admitChecks }) =>
      recordUpload(tx, context, {
        app,
        planId: to.plan?.id,
        mergedSetId,
        meta: { ...meta, vouchedAuthor },
        needs,
        texts: await admitTexts(tx),
        checks: await admitChecks(tx),
        fields: { ...fields, ...base, providers: meta.providers ?? null },
      }),
  );
  const planId = recorded.result.plan.id;
  const outdated = await markOutdated(runtime, { planId, upstreamIds: [app.id] });
  return outdated.includes(planId) ? withResult(recorded, await loadPlanDetail(runtime.db, runtime, planId)) : recorded;
}

/** Makes a plan, or adds a revision to the app's unfinished plan with the same `ref`. */
export async function submitPlan(
  context: Context,
  appId: string,
  bytes: PlanBytes,
  meta: PlanMeta = {},
): Promise<PlanDetail> {
  const app = await getApp(context, appId);
  return perform(context, submitting(app), () => upload(context, destinationOf(context, app), bytes, meta));
}

export async function addRevision(
  context: Context,
  planId: string,
  bytes: PlanBytes,
  meta: PlanMeta = {},
): Promise<PlanDetail> {
  const detail = await getPlan(context, planId);
  const { app, plan } = detail;
  const act = { ...about(detail), action: "plan.revise", attempt: "add a revision to {subject} for {app}" };
  return perform(context, { ...act, permission: "plan:submit" }, async () => {
    await requireOwnPlan(context.runtime.db, context.actor, plan);
    requireRevisable(plan);
    return upload(context, { ...destinationOf(context, app), plan }, bytes, meta);
  });
}

/** No app is made until the upload is known to be a plan. */
async function uploadToNewApp(
  context: Context,
  to: Destination,
  given: PlanBytes,
  meta: PlanMeta,
): Promise<Audited<PlanDetail>> {
  const bytes = await bytesOfPlan(given);
  await context.runtime.workers.run(planTasks.checkPlanUpload, bytes);
  return upload(context, to, bytes, meta);
}

/** A key with no state yet becomes an app. */
export async function submitPlanByHint(
  context: Context,
  hint: AppHint,
  bytes: PlanBytes,
  meta: PlanMeta = {},
): Promise<PlanDetail> {
  await authorize(context, submitting("any"));
  const located = await locatePlan(context, hint, meta);
  if ("appId" in located) return submitPlan(context, located.appId, bytes, meta);
  const { app, to } = located;
  return perform(context, submitting(app), async () => {
    if ("source" in to && meta.lineage && !(await to.source.storage.get(to.key, { firstBytes: 1 }))) {
      const message = "This plan was made against an existing state, but there is none at this key. Check the key.";
      throw new ServiceError("not-found", message);
    }
    return uploadToNewApp(context, to, bytes, meta);
  });
}
