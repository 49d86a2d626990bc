/** The end of a submit: the command says whether a commit's plans are all there. */
import * as z from "zod";
import { type Audited, audited, withResult } from "@/lib/access/acts/audited";
import { perform } from "@/lib/access/acts/authorize";
import { can } from "@/lib/core/permissions/access";
import { appLabel } from "@/lib/core/terraform/workspace";
import { plural } from "@/lib/core/text/words";
import type { Transaction } from "@/lib/platform/db/database";
import { ServiceError } from "@/lib/platform/process/errors";
import type { Context } from "@/lib/platform/runtime/context";
import { lockSet, noteSubmit, setFor, updateSet } from "@/lib/review/membership/enter";
import { findMergedSet } from "@/lib/review/membership/merged";
import { tellIn } from "@/lib/review/membership/news";
import { originOf, type SetOrigin } from "@/lib/review/membership/origin";
import { requireNotOutrun } from "@/lib/review/membership/outrun";
import { asOwnRepository } from "@/lib/review/membership/own-repository";
import { hasGoneThrough } from "@/lib/review/plans/join-set";
import { planMeta } from "@/lib/review/plans/meta";
import { maskedNow } from "@/lib/state/masking/typed-text";
import { changeSetJson, changeSetSchema } from "./json";
import { closeMembers } from "./leave";
import type { Member } from "./members";
import { seenBy } from "./service";
import { appsPlannedEarlier, type ChangeSet, loadChangeSet } from "./store";
import { aboutSet } from "./titles";

export const submission = planMeta.pick({ repository: true, commit: true, pullRequest: true }).extend({
  ref: z.string().trim().min(1, "name the branch or pull request, as with --ref").max(500),
  complete: z.boolean().default(false).describe("The commit's plans are all there. Members from other commits leave."),
  plans: z.array(z.string().max(100)).max(5000).default([]).describe("The ids of the plans that were just submitted."),
  only: z.boolean().default(false).describe("With `complete`: members that are not among `plans` leave too."),
  failedFiles: z.int32().min(0).default(0).describe("How many files could not be submitted. Any leaves it incomplete."),
});

export type Submission = z.output<typeof submission>;

export const submittedSet = changeSetSchema.extend({
  left: z.array(z.string()).describe("The apps whose plans have left the set, since this submit had none for them."),
  forgeUnanswered: z.boolean().describe("The forge could not say whether a pull request's merge made the commit."),
});

export type SubmittedSet = z.infer<typeof submittedSet>;

interface Ended {
  found: ChangeSet;
  left: string[];
}

async function load(tx: Transaction, { runtime }: Context, id: string): Promise<ChangeSet> {
  const found = await loadChangeSet(tx, runtime, id);
  if (!found) throw new Error("There is no such change set.");
  return found;
}

/** Or a slow job could call a set complete with another job's plans. */
function requireOwnPlans({ members }: ChangeSet, given: Submission): void {
  const current = new Set(members.flatMap(({ plan, current }) => (current || hasGoneThrough(plan) ? plan.id : [])));
  const lost = given.plans.filter((id) => !current.has(id));
  if (lost.length === 0) return;
  const message = `The change set no longer holds ${plural(lost.length, "plan")} of this submit, since another job has submitted for the same ref. Submit the latest commit's plans again.`;
  throw new ServiceError("conflict", message, "overtaken");
}

/** A matrix's last job names no plans, so one that another commit's job has displaced would silently leave. */
async function requireNoneDisplaced(tx: Transaction, { set, members }: ChangeSet): Promise<void> {
  const current = new Set(members.flatMap(({ app, current }) => (current ? app.id : [])));
  if ((await appsPlannedEarlier(tx, set)).every((appId) => current.has(appId))) return;
  const message =
    "The change set no longer holds all the plans of this commit, since a job for another commit has submitted meanwhile. Run all the latest commit's jobs again.";
  throw new ServiceError("conflict", message, "overtaken");
}

async function record(
  tx: Transaction,
  context: Context,
  given: Submission,
  to: { origin: SetOrigin; mergedSetId: string | undefined },
): Promise<Audited<Ended>> {
  const found = await (to.mergedSetId ? lockSet(tx, to.mergedSetId) : setFor(tx, to.origin));
  const { id } = await noteSubmit(tx, found, to.origin, "no plan");
  const before = await load(tx, context, id);
  requireOwnPlans(before, given);
  const { failedFiles } = given;
  const complete = given.complete && failedFiles === 0;
  if (complete && !given.only) await requireNoneDisplaced(tx, before);
  const isMissing = ({ plan, current }: Member): boolean => !current || (given.only && !given.plans.includes(plan.id));
  const missing = complete ? before.members.filter(isMissing) : [];
  if (missing.some(({ app, plan }) => plan.applyState !== "applied" && !can(context.actor, "plan:submit", app))) {
    const message =
      "This change set has plans for apps that you may not submit for, so you cannot say that they have left it.";
    throw new ServiceError("forbidden", message);
  }
  const closed = await closeMembers(tx, missing, "missing");
  if (complete || failedFiles > 0) await updateSet(tx, id, { complete, failedFiles });
  // After one job of a matrix, the others are still awaited.
  if (given.complete || before.set.complete) await tellIn(tx, id, "review-wanted", 0);
  const after = await load(tx, context, id);
  const event = {
    ...aboutSet(after.set),
    action: complete ? "plan.complete-set" : "plan.submit-set",
    phrase: complete ? "said that {subject} has all its plans" : "submitted some of the plans of {subject}",
    details: { plans: after.members.length, failedFiles },
  };
  const stayed = new Set(after.members.map(({ plan }) => plan.id));
  const left = missing.flatMap(({ app, plan }) => (stayed.has(plan.id) ? [] : appLabel(app)));
  return audited(tx, context, [...closed, event], { found: after, left });
}

export async function endSubmission(context: Context, given: Submission): Promise<SubmittedSet> {
  const { runtime } = context;
  const act = {
    permission: "plan:submit",
    app: "any",
    action: "plan.complete-set",
    attempt: "complete a change set",
  } as const;
  const { found, left, forgeUnanswered } = await perform(context, act, async () => {
    const { repository, ref, commit, pullRequest } = asOwnRepository(context.actor, given);
    const origin = originOf(await maskedNow(runtime, "", { repository, ref, commit, pullRequest }));
    await requireNotOutrun(runtime, origin);
    const { id: mergedSetId, unanswered } = await findMergedSet(runtime, origin);
    const ended = await runtime.db.transaction((tx) => record(tx, context, given, { origin, mergedSetId }));
    return withResult(ended, { ...ended.result, forgeUnanswered: unanswered ?? false });
  });
  runtime.jobs.wake("change sets");
  return { ...(await changeSetJson(context, seenBy(context, found))), left, forgeUnanswered };
}
