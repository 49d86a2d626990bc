/** Who is told of each act on a plan, or on several plans of a set at once. Each runs in the act's transaction. */
import { and, desc, eq, gt, inArray, ne, sql } from "drizzle-orm";
import { loadPeople, type Person } from "@/lib/access/auth/people";
import type { ToldVerdict } from "@/lib/access/inbox/kinds";
import { mentionedIn } from "@/lib/access/inbox/mentions";
import { notifications } from "@/lib/access/inbox/tables";
import { dropUnread, planIdsOf, type Reason, type Topic, tell, unreadWhere } from "@/lib/access/inbox/tell";
import { isIn, loadOwnerships, ownersOf } from "@/lib/access/owners/ownership";
import { can } from "@/lib/core/permissions/access";
import { among, inSeconds } from "@/lib/platform/db/columns";
import type { Transaction } from "@/lib/platform/db/database";
import type { Context } from "@/lib/platform/runtime/context";
import type { Runtime } from "@/lib/platform/runtime/runtime";
import { comments, reviews } from "./review-tables";
import type { PlanDetail } from "./store";
import { isAuthor } from "./subject";

/** How long after a notification, while it is unread, more of its kind about the same set joins it. */
const RUN_SECONDS = 900;

export function wrote({ id, name }: Person, { plan }: Pick<PlanDetail, "plan">): boolean {
  return isAuthor(plan, { id, email: name });
}

export function mayApprove(person: Person, detail: PlanDetail): boolean {
  return can(person, "review", detail.app) && !wrote(person, detail);
}

export function awaitsReview({ standing, revision }: PlanDetail): boolean {
  return standing.status === "open" && !revision.errored;
}

function hasVerdict(person: Person, { standing }: PlanDetail): boolean {
  return standing.verdicts.some(({ id, lapsed }) => id === person.id && lapsed === null);
}

export function isNeeded({ id }: Person, { standing }: PlanDetail): boolean {
  return standing.needed.some(({ candidates }) => candidates.some((candidate) => candidate.id === id));
}

interface Waiting {
  /** All that await review. */
  plans: PlanDetail[];
  changeSetId?: string;
  /** The ids of those that have just begun to. Someone whom none of these concerns is not told again. */
  news?: string[];
  /** Whose act has made them wait. */
  actorId?: string;
}

/** Tells those whose approval a rule requires, and the apps' owners. */
export async function tellApprovers(tx: Transaction, { settings }: Runtime, waiting: Waiting): Promise<void> {
  const { plans, changeSetId } = waiting;
  const ownerships = await loadOwnerships(tx);
  if (ownerships.length === 0 && plans.every(({ standing }) => standing.needed.length === 0)) return;
  const owned = plans.map((detail) => ({ detail, owners: ownersOf(ownerships, detail.app) }));
  const news = new Set(waiting.news ?? plans.map(({ plan }) => plan.id));
  const reasons = (await loadPeople(tx, settings))
    .filter(({ id }) => id !== waiting.actorId)
    .flatMap((person): Reason[] => {
      const own = owned.flatMap(({ detail, owners }) =>
        isIn(owners, person) && mayApprove(person, detail) ? detail : [],
      );
      const unjudged = (detail: PlanDetail): boolean => !hasVerdict(person, detail);
      const found = [
        { person, kind: "needed", topics: plans.filter((detail) => isNeeded(person, detail)).filter(unjudged) },
        { person, kind: "owned", topics: own.filter(unjudged) },
      ] as const;
      return found.some(({ topics }) => topics.some(({ plan }) => news.has(plan.id)))
        ? found.filter(({ topics }) => topics.length > 0)
        : [];
    });
  await dropUnread(tx, reasons, plans);
  await tell(tx, settings, { changeSetId }, reasons);
}

/** Whoever has since given a verdict on each of its plans, at once or one by one, has seen to what called for them. */
async function markAnswered(tx: Transaction, userId: string, judged: readonly Topic[]): Promise<void> {
  const answered = sql`array(select ${reviews.planId} from ${reviews}
    where ${reviews.planId} = any(${notifications.planIds}) and ${reviews.userId} = ${userId}
      and ${reviews.createdAt} >= ${notifications.createdAt})`;
  const calls = [
    eq(notifications.userId, userId),
    inArray(notifications.kind, ["request", "needed", "owned"]),
    sql`${notifications.planIds} <@ (${planIdsOf(judged)} || ${answered})`,
  ];
  await tx
    .update(notifications)
    .set({ readAt: sql`now()` })
    .where(unreadWhere(tx, ...calls));
}

/** `judged` are the plans as they stand after the verdict. */
export async function tellOfVerdict(
  tx: Transaction,
  { runtime, actor }: Context,
  judged: PlanDetail[],
  { verdict, changeSetId }: { verdict: ToldVerdict; changeSetId?: string },
): Promise<void> {
  const { settings } = runtime;
  const ofJudged = among(
    reviews.planId,
    judged.map(({ plan }) => plan.id),
  );
  const given =
    verdict === "withdrawn"
      ? []
      : await tx
          .selectDistinctOn([reviews.planId], { id: reviews.id, body: reviews.body })
          .from(reviews)
          .where(and(ofJudged, eq(reviews.userId, actor.id)))
          .orderBy(reviews.planId, desc(reviews.id));
  const everyone = await loadPeople(tx, settings);
  const note = given[0]?.body ?? "";
  // Whoever made the pipeline's token counts as an author only so that they cannot approve.
  const isTheirs = (person: Person, detail: PlanDetail): boolean =>
    wrote(person, detail) && !detail.presumedAuthors.includes(person.id);
  const reviewIds = note ? given.map(({ id }) => id) : [];
  await tell(tx, settings, { by: actor, changeSetId, verdict, reviewIds }, [
    ...mentionedIn(note, everyone).map((person): Reason => ({ person, kind: "mention", topics: judged })),
    ...everyone.map(
      (person): Reason => ({ person, kind: "verdict", topics: judged.filter((detail) => isTheirs(person, detail)) }),
    ),
  ]);
  if (verdict !== "withdrawn") return markAnswered(tx, actor.id, judged);
  const plans = judged.filter(awaitsReview);
  await tellApprovers(tx, runtime, { plans, changeSetId, actorId: actor.id });
}

interface Written {
  id: string;
  threadId: string;
  body: string;
  /** Of an edit: all that it has said before. Those whom that mentioned are not told again. */
  before?: string[];
  changeSetId?: string;
}

export async function tellOfComment(
  tx: Transaction,
  { runtime: { settings }, actor }: Context,
  topics: readonly Topic[],
  { id, threadId, body, before, changeSetId }: Written,
): Promise<void> {
  const isReply = threadId !== id && !before;
  if (!isReply && !body.includes("@")) return;
  const everyone = await loadPeople(tx, settings);
  const told = new Set(before?.flatMap((earlier) => mentionedIn(earlier, everyone)));
  const mentioned = mentionedIn(body, everyone).filter((person) => !told.has(person));
  const home = changeSetId ? sql`change_set_id = ${changeSetId}` : sql`${comments.planId} = any(${planIdsOf(topics)})`;
  const writers = isReply
    ? await tx
        .selectDistinct({ id: comments.authorId })
        .from(comments)
        .where(and(home, eq(comments.threadId, threadId), ne(comments.id, id)))
    : [];
  const inThread = everyone.filter((person) => writers.some((writer) => writer.id === person.id));
  await tell(tx, settings, { by: actor, changeSetId, commentId: id }, [
    ...mentioned.map((person): Reason => ({ person, kind: "mention", topics })),
    ...inThread.map((person): Reason => ({ person, kind: "reply", topics })),
  ]);
}

/** Tells its authors and whoever ran it. A failure is nobody's act, so even the one who reports it is told. */
export async function tellOfFailedApply(
  tx: Transaction,
  { settings }: Runtime,
  detail: PlanDetail,
  starterId?: string,
): Promise<void> {
  const concerned = (await loadPeople(tx, settings)).filter(
    (person) => person.id === starterId || wrote(person, detail),
  );
  await tellInRun(tx, settings, "apply-failed", detail, concerned);
}

/** What befalls several plans of a set in a short time is told as one. */
export async function tellInRun(
  tx: Transaction,
  settings: Runtime["settings"],
  kind: "apply-failed" | "stale",
  detail: Pick<PlanDetail, "plan" | "app">,
  people: Person[],
): Promise<void> {
  const concerned = people.filter((person) => can(person, "view", detail.app));
  const { id, changeSetId } = detail.plan;
  const theirs = among(
    notifications.userId,
    concerned.map((person) => person.id),
  );
  const joined = changeSetId
    ? await tx
        .update(notifications)
        .set({ planIds: sql`array_append(${notifications.planIds}, ${id})` })
        .where(
          unreadWhere(
            tx,
            theirs,
            eq(notifications.kind, kind),
            eq(notifications.changeSetId, changeSetId),
            gt(notifications.createdAt, inSeconds(-RUN_SECONDS)),
            sql`${id} <> all(${notifications.planIds})`,
          ),
        )
        .returning({ userId: notifications.userId })
    : [];
  const untold = concerned.filter((person) => !joined.some(({ userId }) => userId === person.id));
  await tell(
    tx,
    settings,
    { changeSetId },
    untold.map((person) => ({ person, kind, topics: [detail] })),
  );
}
