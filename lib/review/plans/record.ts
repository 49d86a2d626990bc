/** Writes a prepared upload down as a plan's first or next revision. It runs with the app's row locked. */

import { and, desc, eq, isNull, or, sql } from "drizzle-orm";
import { type Audited, audited } from "@/lib/access/acts/audited";
import { notify } from "@/lib/access/notifications/queue";
import { NO_TEXT, type Typed } from "@/lib/core/secrets/typed";
import { appLabel } from "@/lib/core/terraform/workspace";
import { listed } from "@/lib/core/text/words";
import type { Transaction } from "@/lib/platform/db/database";
import { ServiceError } from "@/lib/platform/process/errors";
import type { Context } from "@/lib/platform/runtime/context";
import { randomId } from "@/lib/platform/runtime/ids";
import { mainAuthor, recordAuthors } from "@/lib/review/authors/record";
import type { App } from "@/lib/state/apps/tables";
import { about } from "./acts";
import type { Base } from "./base";
import { planPath } from "./links";
import { differences } from "./meaning";
import type { PlanMeta } from "./meta";
import { loadPlanDetail, lockPlan, type PlanDetail, spendApprovals } from "./store";
import { addPlanEvent, type PlanRow, planRevisions, plans, type Revision } from "./tables";
import type { PreparedPlan } from "./tasks";
import { titleChange } from "./titles";

export interface UploadTexts
  extends Pick<PlanMeta, "title" | "description" | "ref" | "commit" | "pullRequest" | "ciUrl"> {
  defaultTitle: string;
}

export interface Upload {
  app: App;
  /** Without it, the ref decides whether this is a new plan. */
  planId?: string;
  meta: Pick<PlanMeta, "author" | "detectedAuthors" | "sha256" | "backend" | "lockStore">;
  texts: Typed<UploadTexts>;
  fields: PreparedPlan["fields"] & Base & Pick<Revision, "providers">;
}

export function requireRevisable(plan: PlanRow): void {
  if (plan.applyState === "applying" || plan.applyState === "applied") {
    const state = plan.applyState === "applied" ? "has been applied" : "is being applied";
    throw new ServiceError(
      "conflict",
      `This plan ${state}, so it takes no revision. Submit a new plan.`,
      plan.applyState,
    );
  }
  if (plan.closedAt)
    throw new ServiceError("conflict", "This plan is closed. Reopen it, or submit a new plan.", "closed");
}

async function planToRevise(
  tx: Transaction,
  { runtime }: Context,
  { app, planId, texts }: Upload,
): Promise<PlanDetail | undefined> {
  if (planId) return lockPlan(tx, runtime, planId);
  if (!texts.ref) return undefined;
  const unfinished = and(isNull(plans.closedAt), or(isNull(plans.applyState), eq(plans.applyState, "failed")));
  const [found] = await tx
    .select({ id: plans.id })
    .from(plans)
    .where(and(eq(plans.appId, app.id), eq(plans.ref, texts.ref), unfinished))
    .orderBy(desc(plans.createdAt))
    .limit(1)
    .for("update");
  return found && loadPlanDetail(tx, runtime, found.id);
}

function revisionSentence(before: PlanDetail | undefined, after: PlanDetail, differing: string[]): string {
  const objectors = after.standing.verdicts.filter(({ verdict, lapsed }) => verdict === "request-changes" && !lapsed);
  const objected =
    objectors.length > 0
      ? [`The request for changes by ${listed(objectors.map(({ name }) => name))} still stands.`]
      : [];
  if (!before) return ["submitted the plan.", ...objected].join(" ");
  const [from, to] = [before.plan.revision, after.plan.revision];
  const sentences = [
    differing.length === 0
      ? `added revision ${to}, identical to revision ${from}.`
      : `added revision ${to}, which differs in its ${listed(differing, differing.length)}.`,
  ];
  const kept = after.standing.approvers;
  const lost = before.standing.approvers.filter(({ id }) => !kept.some((approver) => approver.id === id));
  const names = (people: typeof kept): string => listed(people.map(({ name }) => name));
  if (kept.length > 0) sentences.push(`The approval by ${names(kept)} still stands.`);
  if (lost.length > 0) {
    const fate = before.plan.applyState ? "was used up by the failed apply" : "lapsed";
    sentences.push(`The approval by ${names(lost)} ${fate}.`);
  }
  return [...sentences, ...objected].join(" ");
}

async function writePlan(tx: Transaction, context: Context, upload: Upload, old?: PlanRow): Promise<PlanRow> {
  const { title, description, ref, commit = null, pullRequest, ciUrl = null, defaultTitle } = upload.texts;
  const { actor } = context;
  const fields = {
    title: title ?? old?.title ?? defaultTitle,
    description: description ?? old?.description ?? NO_TEXT,
    authors: old ? sql`array_append(array_remove(${plans.authors}, ${actor.id}), ${actor.id})` : [actor.id],
    ref: ref ?? old?.ref,
    pullRequest: pullRequest ?? old?.pullRequest,
    commit,
    ciUrl,
    revision: (old?.revision ?? 0) + 1,
    applyState: null,
    result: null,
  };
  const [plan] = old
    ? await tx.update(plans).set(fields).where(eq(plans.id, old.id)).returning()
    : await tx
        .insert(plans)
        .values({ ...fields, id: randomId(), appId: upload.app.id, author: mainAuthor(actor, upload.meta) })
        .returning();
  if (!plan) throw new Error("The plan was not written.");
  return plan;
}

export async function recordUpload(tx: Transaction, context: Context, upload: Upload): Promise<Audited<PlanDetail>> {
  const { app, meta, fields } = upload;
  const before = await planToRevise(tx, context, upload);
  if (before) requireRevisable(before.plan);
  if (before?.plan.applyState === "failed") await spendApprovals(tx, before);
  const plan = await writePlan(tx, context, upload, before?.plan);
  const { id: planId, revision, commit, ciUrl } = plan;
  const differing = before ? differences(before.revision, fields) : [];
  const identical = before && differing.length === 0;
  await tx.insert(planRevisions).values({
    ...fields,
    // Or an upload of JSON between two plan files would hide that their sources or providers differ.
    meaning: {
      ...fields.meaning,
      source: fields.meaning.source ?? (identical ? before.revision.meaning.source : undefined),
    },
    providers: fields.providers ?? (identical ? before.revision.providers : null),
    planId,
    revision,
    commit,
    ciUrl,
    sameSince: identical ? before.revision.sameSince : revision,
    uploader: context.actor.name,
    fileSha256: meta.sha256,
    backend: meta.backend,
    lockStore: meta.lockStore,
  });
  await recordAuthors(tx, context.actor, { planId, revision, identical: Boolean(identical) }, meta);
  const after = await loadPlanDetail(tx, context.runtime, planId);
  // The timeline is where an earlier title can be redacted, with the copies that notifications hold.
  if (before && before.plan.title !== plan.title) {
    const text = `${titleChange(before.plan.title)}.`;
    await addPlanEvent(tx, { planId, kind: "edit", actor: context.actor.displayName, text });
  }
  await addPlanEvent(tx, {
    planId,
    kind: "revision",
    actor: context.actor.displayName,
    text: revisionSentence(before, after, differing),
    href: before && !identical ? planPath(planId, { revision, since: revision - 1 }) : undefined,
  });
  const alreadyAsked = identical && before.standing.status === "open";
  if (after.standing.status === "open" && !fields.errored && !alreadyAsked) {
    const { counts, findingCounts } = fields;
    await notify(tx, {
      event: "review-wanted",
      app,
      text: `Review wanted for ${appLabel(app)}: ${plan.title} (${counts.add} to add, ${counts.change} to change, ${counts.destroy} to destroy)`,
      path: planPath(planId),
      data: { planId, revision, author: plan.author, ...counts, highFindings: findingCounts.high },
    });
  }
  return audited(
    tx,
    context,
    {
      ...about(after),
      action: before ? "plan.revise" : "plan.submit",
      phrase: before ? `added revision ${revision} to {subject} for {app}` : "submitted {subject} for {app}",
      details: {
        revision,
        author: meta.author ?? meta.detectedAuthors,
        sha256: meta.sha256,
        baseSerial: fields.baseSerial,
      },
    },
    after,
  );
}
