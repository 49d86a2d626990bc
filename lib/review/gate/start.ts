/** The gate itself: every check, then the approval spent, in one step. */

import { eq } from "drizzle-orm";
import * as z from "zod";
import { type Audited, audited } from "@/lib/access/acts/audited";
import { perform } from "@/lib/access/acts/authorize";
import { checksInWords } from "@/lib/core/checks/model";
import { isExternal } from "@/lib/core/terraform/external-state";
import type { Plan } from "@/lib/core/terraform/model";
import { appLabel } from "@/lib/core/terraform/workspace";
import { listed } from "@/lib/core/text/words";
import type { Transaction } from "@/lib/platform/db/database";
import { ServiceError } from "@/lib/platform/process/errors";
import type { Context } from "@/lib/platform/runtime/context";
import { randomId } from "@/lib/platform/runtime/ids";
import { backendTarget } from "@/lib/platform/storage/port/target";
import { requireOwnPlan } from "@/lib/review/membership/own-repository";
import { about } from "@/lib/review/plans/acts";
import { providerChanges } from "@/lib/review/plans/meaning";
import { providerVersions } from "@/lib/review/plans/meta";
import { getPlan, lockPlan, type PlanDetail, spendApprovals } from "@/lib/review/plans/service";
import { addPlanEvent, plans } from "@/lib/review/plans/tables";
import type { Version } from "@/lib/state/apps/tables";
import { fileDigest, isCurrentFile, SUPERSEDED } from "./clearance";
import { credentialDigest, newCredential } from "./credential";
import { readHead } from "./head";
import { otherDestination } from "./locate";
import { silenceSeconds } from "./progress";
import { applies } from "./tables";
import { gateTasks } from "./tasks";
import { requireApproved, requireItsTurn } from "./turn";

export const applyRequest = backendTarget.extend({
  sha256: fileDigest,
  providers: providerVersions.optional().describe("JSON: versions by source address, from the plan file."),
  lineage: z.string().max(200).default("").describe("From the plan file. Empty for a first plan."),
  serial: z.coerce.number().int().min(0).describe("From the plan file."),
});

export type ApplyRequest = z.infer<typeof applyRequest>;

export const startedApply = z.object({
  id: z.string(),
  revision: z.int(),
  approvers: z.array(z.string()),
  credential: z.string().describe("The http backend's password, for this apply and this app only."),
  heartbeatSeconds: z.number(),
});

export type StartedApply = z.infer<typeof startedApply>;

interface Evidence {
  request: ApplyRequest;
  meaning: Plan["meaning"];
  head: Version | undefined;
}

function refuse(code: string, message: string): never {
  throw new ServiceError("conflict", message, code);
}

/** Where the head cannot be read, Terraform's own check of lineage and serial remains. */
function fileFitsHead({ request, head }: Evidence): boolean {
  if (!head || head.status === "deleted" || head.status === "empty") return request.serial === 0;
  return (
    head.serial === null || (head.serial === request.serial && (!request.lineage || head.lineage === request.lineage))
  );
}

async function check(tx: Transaction, context: Context, detail: PlanDetail, evidence: Evidence): Promise<void> {
  const { revision } = detail;
  await requireOwnPlan(tx, context.actor, detail.plan);
  requireApproved(context, detail);
  if (!(await isCurrentFile(tx, detail, evidence.request.sha256))) {
    const unbound =
      "This plan was uploaded as JSON, so no plan file has been approved. Run `statehouse plan submit` on the file.";
    refuse("other-file", revision.fileSha256 === null ? unbound : SUPERSEDED);
  }
  const parts = Object.keys(evidence.meaning) as (keyof Plan["meaning"])[];
  const differing: string[] = parts.filter((part) => revision.meaning[part] !== evidence.meaning[part]);
  if (providerChanges(revision, { providers: evidence.request.providers ?? null }).length > 0)
    differing.push("provider versions");
  if (differing.length > 0) {
    refuse("other-meaning", `This file differs from what was reviewed in its ${listed(differing)}. Submit it again.`);
  }
  const isCurrent = revision.baseVersionId === (evidence.head?.id ?? null) && fileFitsHead(evidence);
  if (!isCurrent && !isExternal(detail.app)) {
    refuse("stale", "The state has changed since this was planned. Plan again.");
  }
  await requireItsTurn(tx, context, detail);
}

async function begin(
  tx: Transaction,
  context: Context,
  planId: string,
  evidence: Evidence,
): Promise<Audited<StartedApply>> {
  const detail = await lockPlan(tx, context.runtime, planId);
  await check(tx, context, detail, evidence);
  const { actor } = context;
  const { revision, baseVersionId } = detail.revision;
  const { sha256 } = evidence.request;
  const [id, credential] = [randomId(), newCredential()];
  const approvers = detail.standing.approvers.map(({ email }) => email);
  const begun = await tx
    .insert(applies)
    .values({
      id,
      planId,
      revision,
      appId: detail.app.id,
      baseVersionId,
      fileSha256: sha256,
      approvers,
      actor,
      credentialDigest: credentialDigest(credential),
      state: "running",
    })
    .onConflictDoNothing()
    .returning({ id: applies.id });
  if (begun.length === 0) refuse("busy", "Another plan is being applied to this app. Plan again once it has finished.");
  await spendApprovals(tx, detail);
  await tx.update(plans).set({ applyState: "applying" }).where(eq(plans.id, planId));
  await addPlanEvent(tx, { planId, kind: "apply-started", actor: actor.displayName, text: "started the apply." });
  return audited(
    tx,
    context,
    {
      ...about(detail),
      action: "plan.apply",
      phrase: "started applying {subject} to {app}",
      details: {
        revision,
        sha256,
        approvers: approvers.join(", "),
        checks: checksInWords(detail.standing.checks) || undefined,
      },
    },
    { id, revision, approvers, credential, heartbeatSeconds: silenceSeconds(context.runtime) / 9 },
  );
}

/** `rendered` gives the `show -json` of the file that is about to be applied. */
export async function startApply(
  context: Context,
  planId: string,
  request: ApplyRequest,
  rendered: () => Promise<Uint8Array>,
): Promise<StartedApply> {
  const { runtime } = context;
  const detail = await getPlan(context, planId);
  const { app } = detail;
  const act = { ...about(detail), action: "plan.apply", attempt: "apply {subject} to {app}" };
  return perform(context, { ...act, permission: "plan:apply" }, async () => {
    const meaning = await runtime.workers.run(gateTasks.meaningOfUpload, await rendered());
    const elsewhere = await otherDestination(runtime, app, request);
    if (elsewhere) {
      const message = `This plan file would be applied to ${elsewhere}, but it was reviewed for ${appLabel(app)} (${app.key}). Plan again with that app's backend and workspace.`;
      refuse("wrong-backend", message);
    }
    const head = await readHead(runtime, detail, "Nothing was applied");
    return runtime.db.transaction((tx) => begin(tx, context, planId, { request, meaning, head }));
  });
}
