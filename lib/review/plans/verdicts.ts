import { and, eq } from "drizzle-orm";
import * as z from "zod";
import { type Audited, audited, nothingDone } from "@/lib/access/acts/audited";
import { perform } from "@/lib/access/acts/authorize";
import { EVERYONE } from "@/lib/access/auth/settings";
import { notify } from "@/lib/access/notifications/queue";
import type { Actor } from "@/lib/core/permissions/access";
import { NO_TEXT, type TypedText } from "@/lib/core/secrets/typed";
import type { Transaction } from "@/lib/platform/db/database";
import { ServiceError } from "@/lib/platform/process/errors";
import type { Context } from "@/lib/platform/runtime/context";
import { storeTyped } from "@/lib/state/masking/typed-text";
import { about } from "./acts";
import { VERDICT_VERBS, verdictGiven } from "./notices";
import { type Lack, type StandingVerdict, type Verdict, verdicts } from "./review-model";
import { type ReviewRow, reviews } from "./review-tables";
import { getSubject, lockPlan, type PlanDetail } from "./service";
import { loadPlanDetail } from "./store";
import { finishedState, isAuthor, staleness } from "./subject";
import { addPlanEvent, touchPlan } from "./tables";
import { tellOfVerdict } from "./tell-people";

export const newReview = z.object({
  revision: z.int32().min(1).describe("The revision that was read. If it is no longer the latest, the answer is 409."),
  verdict: z.enum(verdicts),
  body: z.string().trim().max(20_000).optional().describe("A note, in Markdown."),
});

export type NewReview = z.infer<typeof newReview>;

export function ownVerdict({ standing }: PlanDetail, actor: Actor): StandingVerdict | undefined {
  return standing.verdicts.find(({ id, lapsed }) => id === actor.id && lapsed === null);
}

/** True even after their approval, if they gave it with a password and are needed for a single sign-on group. */
function isStillNeeded({ standing }: PlanDetail, actor: Actor): boolean {
  return standing.needed.some(({ candidates }) => candidates.some(({ id }) => id === actor.id));
}

export function repeatsOwnVerdict(detail: PlanDetail, actor: Actor, verdict: Verdict): boolean {
  const own = ownVerdict(detail, actor);
  return (
    own?.verdict === verdict &&
    own.planId === detail.plan.id &&
    own.revision === detail.plan.revision &&
    !isStillNeeded(detail, actor)
  );
}

export const VERDICT_ATTEMPTS: Record<Verdict, string> = {
  approve: "approve",
  "request-changes": "request changes to",
};

const BARS_TO_APPROVAL: Lack[] = ["errored", "failed-check", "unvouched"];

/** Why this person may not give this verdict on this revision now. The page shows it in place of the button. */
export function verdictRefusal(
  detail: PlanDetail,
  actor: Actor,
  { verdict, revision }: { verdict: Verdict; revision: number },
): ServiceError | undefined {
  const { plan } = detail;
  const conflict = (message: string, code: string): ServiceError => new ServiceError("conflict", message, code);
  if (verdict === "approve" && detail.presumedAuthors.includes(actor.id)) {
    const message = "Your token submitted this plan and its author is not known, so someone else must approve it.";
    return new ServiceError("forbidden", message, "author");
  }
  if (verdict === "approve" && isAuthor(plan, { id: actor.id, email: actor.name }))
    return new ServiceError("forbidden", "You authored this plan, so someone else must approve it.", "author");
  const finished = finishedState(plan);
  if (finished) return conflict(finished.reason, finished.status);
  if (revision !== plan.revision)
    return conflict(`Revision ${plan.revision} is the latest, not revision ${revision}. Review that one.`, "outdated");
  if (verdict !== "approve") return undefined;
  const stale = staleness(detail);
  if (stale) return conflict(stale, "stale");
  const { lacks, reasons } = detail.standing;
  const bar = lacks.find((lack) => BARS_TO_APPROVAL.includes(lack));
  return bar && conflict(reasons[lacks.indexOf(bar)] ?? "", bar);
}

/** Who gives a verdict, as its row keeps them. */
export function reviewerOf(actor: Actor): Pick<ReviewRow, "userId" | "email" | "name" | "withGroups"> {
  const withGroups = actor.groups?.includes(EVERYONE) ?? false;
  return { userId: actor.id, email: actor.name, name: actor.displayName, withGroups };
}

async function announce(
  tx: Transaction,
  context: Context,
  planId: string,
  verdict: keyof typeof VERDICT_VERBS,
): Promise<PlanDetail> {
  const { runtime, actor } = context;
  const after = await loadPlanDetail(tx, runtime, planId);
  await notify(tx, { event: "verdict", app: after.app, ...verdictGiven(after, actor, verdict) });
  await tellOfVerdict(tx, context, [after], { verdict });
  return after;
}

export async function submitReview(context: Context, planId: string, review: NewReview): Promise<PlanDetail> {
  const { runtime, actor } = context;
  const { revision, verdict } = review;
  const [attempt, done] = [VERDICT_ATTEMPTS[verdict], VERDICT_VERBS[verdict]];
  const act = { ...about(await getSubject(context, planId)), action: `plan.${verdict}` };
  const give = async (tx: Transaction, body: TypedText): Promise<Audited<PlanDetail>> => {
    const before = await lockPlan(tx, runtime, planId);
    const refusal = verdictRefusal(before, actor, review);
    if (refusal) throw refusal;
    if (repeatsOwnVerdict(before, actor, verdict) && !body) return nothingDone(before);
    await tx.insert(reviews).values({ planId, revision, verdict, body, ...reviewerOf(actor) });
    await touchPlan(tx, planId);
    const after = await announce(tx, context, planId, verdict);
    return audited(tx, context, { ...act, phrase: `${done} {subject} for {app}`, details: { revision } }, after);
  };
  return perform(context, { ...act, permission: "review", attempt: `${attempt} {subject} for {app}` }, () =>
    review.body
      ? storeTyped(runtime, act.app.id, review.body, give)
      : runtime.db.transaction((tx) => give(tx, NO_TEXT)),
  );
}

/** The caller has locked the plan. Gives the audit entry's phrase. */
export async function takeBack(tx: Transaction, actor: Actor, planId: string, own: StandingVerdict): Promise<string> {
  await tx
    .update(reviews)
    .set({ withdrawn: true })
    .where(and(eq(reviews.planId, own.planId), eq(reviews.userId, actor.id), eq(reviews.revision, own.revision)));
  const what = own.verdict === "approve" ? "their approval" : "their request for changes";
  for (const id of new Set([planId, own.planId]))
    await addPlanEvent(tx, { planId: id, kind: "withdraw", actor: actor.displayName, text: `withdrew ${what}.` });
  return `withdrew ${what} on {subject} for {app}`;
}

/** Takes back the actor's own verdict. An earlier one does not come back in its place. */
export async function withdrawReview(context: Context, planId: string): Promise<PlanDetail> {
  const { runtime, actor } = context;
  const act = { ...about(await getSubject(context, planId)), action: "plan.withdraw" };
  return perform(context, { ...act, permission: "review", attempt: "withdraw a verdict on {subject} for {app}" }, () =>
    runtime.db.transaction(async (tx) => {
      const before = await lockPlan(tx, runtime, planId);
      const { plan } = before;
      if (plan.applyState)
        throw new ServiceError("conflict", "The apply has begun, so it is too late to withdraw.", plan.applyState);
      const own = ownVerdict(before, actor);
      if (!own) throw new ServiceError("conflict", "You have no verdict on this plan to withdraw.", "no-verdict");
      const phrase = await takeBack(tx, actor, planId, own);
      const after = await announce(tx, context, planId, "withdrawn");
      return audited(tx, context, { ...act, phrase }, after);
    }),
  );
}
