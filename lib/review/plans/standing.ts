/** Works out a plan's status from its verdicts, its checks, its app's rule and its app's head. Nothing of it is stored. */

import { asc, sql } from "drizzle-orm";
import { loadPeopleWhere, type Person } from "@/lib/access/auth/people";
import { users } from "@/lib/access/auth/tables";
import { loadOwnerships, ownersOf } from "@/lib/access/owners/ownership";
import { groupBy } from "@/lib/core/lists/group-by";
import { among } from "@/lib/platform/db/columns";
import type { Queryable } from "@/lib/platform/db/database";
import { prepareRead, query } from "@/lib/platform/db/reads";
import type { Runtime } from "@/lib/platform/runtime/runtime";
import { loadCheckSummaries } from "@/lib/review/check-results/summaries";
import { loadCandidates } from "./candidates";
import { circleOf, type Electorate, needsOf } from "./demands";
import { judge } from "./judge";
import { isObjection, loadLastWords, objectorsIn } from "./objections";
import { loadOpenThreads } from "./open-threads";
import type { Standing, StandingVerdict } from "./review-model";
import { reviews, type VerdictRow, verdictColumns } from "./review-tables";
import { whyBarred } from "./reviewers";
import { loadRules, strictestRule } from "./rules";
import { finishedState, isAuthor, type Subject } from "./subject";

interface Given extends VerdictRow {
  /** Why this person's verdicts no longer count, if that is so. */
  barred: string | null;
}

function whyLapsed({ plan, revision, presumedAuthors }: Subject, review: Given): string | null {
  if (review.spentOn !== null && !review.unused) {
    const usedByThisApply = review.spentOn === plan.revision && plan.applyState !== null;
    return usedByThisApply ? null : `The apply of revision ${review.spentOn} used it up.`;
  }
  if (review.revision < revision.sameSince)
    return `It was for revision ${review.revision}, and revision ${revision.sameSince} differs.`;
  if (review.verdict === "approve" && isAuthor(plan, { id: review.userId, email: review.email }))
    return presumedAuthors.includes(review.userId)
      ? "Their token submitted a revision whose author is not known."
      : "They have authored a revision.";
  if (review.barred) return review.barred;
  return review.spentOn === null ? null : `It was given before the apply of revision ${review.spentOn}.`;
}

/** `lastWords` are each person's newest verdict on the very changes that the latest revision proposes. */
function newestVerdicts(subject: Subject, given: Given[], lastWords: Given[]): StandingVerdict[] {
  const newest = new Map<string, Given & { lapsed: string | null }>();
  for (const review of given) newest.set(review.userId, { ...review, lapsed: whyLapsed(subject, review) });
  for (const last of lastWords) {
    const own = newest.get(last.userId);
    if (isObjection(last)) newest.set(last.userId, { ...last, lapsed: last.barred });
    else if (own && own.id < last.id && [own.verdict, last.verdict].includes("request-changes"))
      own.lapsed ??= `They have since ${last.withdrawn ? "withdrawn their verdict on" : "approved"} the same changes in another plan.`;
  }
  return [...newest.values()]
    .filter((review) => !review.withdrawn)
    .map(({ userId, email, name, verdict, revision, planId, createdAt, lapsed }) => ({
      id: userId,
      email,
      name,
      verdict,
      revision,
      planId,
      at: createdAt.toISOString(),
      lapsed,
    }));
}

/** An approval that was given with a password does not speak for the identity provider's groups. */
function approversIn(
  verdicts: StandingVerdict[],
  rows: VerdictRow[],
  people: Map<string, Person>,
): Electorate["approvers"] {
  return verdicts.flatMap(({ id, verdict, lapsed }) => {
    const person = people.get(id);
    if (!person || verdict !== "approve" || lapsed) return [];
    const withGroups = rows.findLast(({ userId }) => userId === id)?.withGroups;
    return { id, groups: withGroups ? person.groups : person.localGroups };
  });
}

const readVerdicts = prepareRead(["ids"], ({ ids }) =>
  query.select(verdictColumns).from(reviews).where(among(reviews.planId, ids)).orderBy(asc(reviews.id)),
);

/** One joined read however many plans, and another if a rule names approvers for one of them. */
export async function withStandings<T extends Subject>(
  db: Queryable,
  { settings }: Runtime,
  subjects: readonly T[],
): Promise<(T & { standing: Standing })[]> {
  if (subjects.length === 0) return [];
  const plans = subjects.map(({ plan }) => plan);
  const ids = plans.map(({ id }) => id);
  const unfinished = subjects.filter(({ plan }) => !finishedState(plan));
  const gaveVerdicts = sql`${users.id} in (select user_id from reviews where ${among(sql`plan_id`, ids)}
    union all ${objectorsIn(unfinished.map(({ app }) => app.id))})`;
  const [rules, ownerships, rows, reviewers, lastWordsOn, openThreadsOf, checksOf] = await Promise.all([
    loadRules(db),
    loadOwnerships(db),
    readVerdicts(db, { ids }),
    loadPeopleWhere(db, settings, gaveVerdicts),
    loadLastWords(db, unfinished),
    loadOpenThreads(db, plans),
    loadCheckSummaries(
      db,
      subjects.map(({ revision }) => revision),
    ),
  ]);
  const people = new Map(reviewers.map((person) => [person.id, person]));
  const byPlan = groupBy(rows, ({ planId }) => planId);
  const cases = subjects.map((subject) => {
    const rule = strictestRule(rules, subject.app);
    // Today's rule says nothing of what a finished plan needed.
    const namesApprovers = rule.approvers.length > 0 && !finishedState(subject.plan);
    return { subject, rule, owners: namesApprovers ? ownersOf(ownerships, subject.app) : undefined };
  });
  const candidates = await loadCandidates(
    db,
    settings,
    cases.flatMap(({ rule, owners }) => (owners ? rule.approvers.map(({ group }) => circleOf(group, owners)) : [])),
  );
  return cases.map(({ subject, rule, owners }) => {
    const { plan, app, revision } = subject;
    const own = byPlan.get(plan.id) ?? [];
    const given = (found: VerdictRow[]): Given[] =>
      found.map((review) => ({ ...review, barred: whyBarred(people.get(review.userId), app) }));
    const verdicts = newestVerdicts(subject, given(own), given(finishedState(plan) ? [] : lastWordsOn(subject)));
    const needed = owners
      ? needsOf(rule, revision, {
          app,
          owners,
          peopleIn: (circle) => candidates.in(circle).filter(({ id, name }) => !isAuthor(plan, { id, email: name })),
          nameOf: candidates.nameOf,
          approvers: approversIn(verdicts, own, people),
        })
      : [];
    const facts = { rule, verdicts, needed, checks: checksOf(plan.id), threads: openThreadsOf(plan) };
    return { ...subject, standing: judge(subject, facts) };
  });
}
