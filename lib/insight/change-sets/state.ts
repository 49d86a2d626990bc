/** The part of a set's page that others can change while it is open. */

import { and, asc, isNotNull, ne, or, sql } from "drizzle-orm";
import { authorizeList } from "@/lib/access/acts/authorize";
import { groupBy } from "@/lib/core/lists/group-by";
import { type Actor, can } from "@/lib/core/permissions/access";
import { NO_TEXT } from "@/lib/core/secrets/typed";
import { appLabel } from "@/lib/core/terraform/workspace";
import { among } from "@/lib/platform/db/columns";
import { prepareRead, query, read } from "@/lib/platform/db/reads";
import type { Context } from "@/lib/platform/runtime/context";
import { authorsOfPlans } from "@/lib/review/authors/accounts";
import type { Author } from "@/lib/review/authors/json";
import { type ChangeSetJson, changeSetJson, type MemberJson } from "@/lib/review/change-sets/json";
import type { Member } from "@/lib/review/change-sets/members";
import { getChangeSet, type SeenSet } from "@/lib/review/change-sets/service";
import { latestPlan } from "@/lib/review/change-sets/titles";
import { whyNotCovered, withdrawable } from "@/lib/review/change-sets/verdicts";
import { type PublicationState, publicationState } from "@/lib/review/forges/publications";
import { publications } from "@/lib/review/forges/tables";
import { subjectOf } from "@/lib/review/membership/links";
import type { PlanResult } from "@/lib/review/plans/model";
import type { Need, Redaction, Reviewer, Standing, Verdict } from "@/lib/review/plans/review-model";
import { type ReviewRow, reviews } from "@/lib/review/plans/review-tables";
import { stampOfPlans } from "@/lib/review/plans/stamp";
import type { WantedThreads } from "@/lib/review/plans/thread-window";
import { verdictRefusal } from "@/lib/review/plans/verdicts";
import type { RequestEvent } from "@/lib/review/review-requests/json";
import { requestEventsOf } from "@/lib/review/review-requests/list";
import { type SetThreads, threadsOfSet } from "@/lib/review/set-threads/threads";

/** There may be hundreds, so it holds only what the page shows. */
export interface PlanState extends Omit<MemberJson, "url" | "standing" | "app"> {
  app: Pick<MemberJson["app"], "id" | "source">;
  standing: Pick<Standing, "approvalsNeeded" | "lacks" | "reasons" | "checks" | "cost"> & {
    approvers: Pick<Reviewer, "name">[];
    needed: Pick<Need, "label">[];
  };
  label: string;
  result: PlanResult | null;
  /** Why each of the reader's verdicts would leave it out. Null if it would not. */
  leftOut: Record<Verdict, string | null>;
  /** The reader's, while it counts and can be withdrawn. */
  ownVerdict: Verdict | null;
}

/** The note of one verdict, which each plan that it covered holds a copy of. */
export interface Note {
  /** Of a plan's timeline entry. */
  id: string;
  planIds: string[];
  author: { id: string; name: string };
  verdict: Verdict;
  withdrawn: boolean;
  body: string;
  redacted: Redaction | null;
  at: string;
}

export interface SetState extends SetThreads {
  /** Differs whenever the rest may. */
  stamp: string;
  set: Omit<ChangeSetJson, "plans">;
  plans: PlanState[];
  /** Of the latest plan. */
  authors: Author[];
  /** Of any revision, since no author of any may approve. */
  unknownAuthors: Author[];
  /** Without what was last published, which counts hidden apps too. */
  publication: Pick<PublicationState, "progress" | "forge" | "problem"> | null;
  notes: Note[];
  requestEvents: RequestEvent[];
  reader: { id: string; isAdmin: boolean; canComment: boolean };
}

/** What the forge changes leaves no audit entry. */
const readDigests = prepareRead(["id", "subject"], ({ id, subject }) =>
  query
    .select({
      set: sql`md5(change_sets::text)`,
      publication: sql`(select md5(wanted::text) from ${publications} as wanted where subject = ${subject})`,
    })
    .from(sql`change_sets`)
    .where(sql`id = ${id}`),
);

async function stampOf(context: Context, id: string): Promise<string> {
  const { db, hasher } = context.runtime;
  const parts = await Promise.all([
    stampOfPlans(context, { setId: id }),
    readDigests(db, { id, subject: subjectOf({ id }) }),
  ]);
  return hasher.structure(JSON.stringify(parts));
}

/** A set that the reader may see. */
export interface FoundSet extends SeenSet {
  stamp: string;
}

export async function findSet(context: Context, id: string): Promise<FoundSet> {
  const [stamp, seen] = await Promise.all([stampOf(context, id), getChangeSet(context, id)]);
  return { ...seen, stamp };
}

function whyLeftOut(member: Member, actor: Actor, verdict: Verdict): string | null {
  const refusal =
    whyNotCovered(member, actor, verdict) ?? verdictRefusal(member, actor, { verdict, revision: member.plan.revision });
  return refusal?.message ?? null;
}

function planState({ url: _url, app, standing, ...json }: MemberJson, member: Member, actor: Actor): PlanState {
  const { approvalsNeeded, lacks, reasons, checks, cost, approvers, needed } = standing;
  return {
    ...json,
    app: { id: app.id, source: app.source },
    standing: {
      ...{ approvalsNeeded, lacks, reasons, checks, cost },
      approvers: approvers.map(({ name }) => ({ name })),
      needed: needed.map(({ label }) => ({ label })),
    },
    label: appLabel(member.app),
    result: member.plan.result,
    leftOut: {
      approve: whyLeftOut(member, actor, "approve"),
      "request-changes": whyLeftOut(member, actor, "request-changes"),
    },
    ownVerdict: withdrawable(member, actor)?.verdict ?? null,
  };
}

async function notesOn({ runtime }: Context, planIds: string[]): Promise<Note[]> {
  const hasNote = or(ne(reviews.body, NO_TEXT), isNotNull(reviews.redaction));
  const rows = await read(
    runtime.db,
    query
      .select()
      .from(reviews)
      .where(and(among(reviews.planId, planIds), hasNote))
      .orderBy(asc(reviews.id)),
  );
  const copies = groupBy(rows, ({ userId, verdict, body, redaction }) =>
    JSON.stringify([userId, verdict, body, redaction]),
  );
  return Array.from(copies.values(), (same) => {
    const { id, userId, name, verdict, body, redaction, createdAt } = same[0] as ReviewRow;
    return {
      id: `verdict-${id}`,
      planIds: [...new Set(same.map(({ planId }) => planId))],
      author: { id: userId, name },
      verdict,
      withdrawn: same.every(({ withdrawn }) => withdrawn),
      body,
      redacted: redaction,
      at: createdAt.toISOString(),
    };
  });
}

async function authorsIn(
  { runtime }: Context,
  members: Member[],
): Promise<Pick<SetState, "authors" | "unknownAuthors">> {
  const named = await authorsOfPlans(
    runtime.db,
    members.map(({ plan }) => plan.id),
  );
  const latest = latestPlan(members);
  const distinct = (some: Author[]): Author[] => [
    ...new Map(
      some.map(({ name, vouched, accounts, tokenOwner }) => [
        `${name} ${tokenOwner?.id}`,
        { name, vouched, accounts, tokenOwner },
      ]),
    ).values(),
  ];
  return {
    authors: distinct(named.filter(({ planId, revision }) => planId === latest?.id && revision === latest.revision)),
    unknownAuthors: distinct(named.filter(({ accounts }) => accounts.length === 0)),
  };
}

export async function stateOf(context: Context, found: FoundSet, wanted: WantedThreads = {}): Promise<SetState> {
  const { runtime, actor } = context;
  const { members, stamp } = found;
  const planIds = members.map(({ plan }) => plan.id);
  const [{ plans, ...set }, published, authors, threads, notes, requestEvents] = await Promise.all([
    changeSetJson(context, found),
    publicationState(runtime.db, subjectOf(found.set)),
    authorsIn(context, members),
    threadsOfSet(runtime.db, actor, found.set.id, wanted),
    notesOn(context, planIds),
    requestEventsOf(runtime.db, planIds),
  ]);
  return {
    stamp,
    set,
    plans: plans.map((json, position) => planState(json, members[position] as Member, actor)),
    ...authors,
    publication: published && { progress: published.progress, forge: published.forge, problem: published.problem },
    ...threads,
    notes,
    requestEvents,
    reader: {
      id: actor.id,
      isAdmin: can(actor, "admin"),
      canComment: members.some(({ app }) => can(actor, "comment", app)),
    },
  };
}

export async function getSetState(context: Context, id: string, wanted?: WantedThreads): Promise<SetState> {
  return stateOf(context, await findSet(context, id), wanted);
}

/** One query. It is always true of a set that the reader may not see, since they can have no stamp of it. */
export async function setHasChanged(context: Context, id: string, known: string): Promise<boolean> {
  await authorizeList(context, "a change set");
  return (await stampOf(context, id)) !== known;
}
