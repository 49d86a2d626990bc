/** What the plan page is sent. */

import { authorizeList } from "@/lib/access/acts/authorize";
import type { DiffOpening } from "@/lib/core/diff-view";
import type { AssessedDiff } from "@/lib/core/findings/model";
import { type Tick, ticksOf } from "@/lib/core/findings/ticks";
import { can } from "@/lib/core/permissions/access";
import type { CodeLinks } from "@/lib/core/repository/links";
import { openingOf } from "@/lib/platform/diffs/reading";
import type { Context } from "@/lib/platform/runtime/context";
import { loadAuthors } from "@/lib/review/authors/accounts";
import { codeLinksIn } from "./code-links";
import { type Choice, compareSides } from "./compare";
import { changedOutputs } from "./effect";
import { type AuthoredRevision, type PlanSummary, planSummary } from "./json";
import type { TimelineEntry, Verdict } from "./review-model";
import { authored } from "./revisions";
import { getSubject, type PlanDetail } from "./service";
import { stampOfPlans } from "./stamp";
import { withStandings } from "./standing";
import { listRevisions, loadPlanDiff, noSuchRevision } from "./store";
import { isAuthor, type Subject } from "./subject";
import type { WantedThreads } from "./thread-window";
import { type Placing, type PlanThreads, threadsOf } from "./threads";
import { timelineOf } from "./timeline";
import { verdictRefusal } from "./verdicts";
import { viewedKeys } from "./viewed";

export interface Reading {
  revision: number;
  /** Show only what changed from this revision. */
  since?: number;
}

/** The part that others can change while the page is open. */
export interface ReviewState extends PlanThreads {
  /** Differs whenever the rest may. */
  stamp: string;
  /** With the facts of the revision being read. */
  plan: PlanSummary;
  changeCount: number;
  outputCount: number;
  revisions: AuthoredRevision[];
  timeline: TimelineEntry[];
  reader: {
    id: string;
    isAuthor: boolean;
    isAdmin: boolean;
    canComment: boolean;
    canSubmit: boolean;
    /** Why each verdict cannot be given now. Null if it can. */
    refusals: Record<Verdict, string | null>;
  };
}

/** A plan that the reader may see. */
export interface FoundPlan extends Subject {
  stamp: string;
}

export async function findPlan(context: Context, planId: string): Promise<FoundPlan> {
  const [stamp, subject] = await Promise.all([stampOfPlans(context, { planId }), getSubject(context, planId)]);
  return { ...subject, stamp };
}

async function detailOf({ runtime }: Context, found: FoundPlan): Promise<PlanDetail> {
  return (await withStandings(runtime.db, runtime, [found]))[0] as PlanDetail;
}

interface Diffs extends Placing, Reading {
  whole: AssessedDiff;
  shown: AssessedDiff;
}

async function diffsOf({ runtime }: Context, detail: Subject, { revision, since }: Reading): Promise<Diffs> {
  const whole = await loadPlanDiff(runtime, detail, revision);
  const shown = since ? await compareSides(runtime, { detail, revision: since }, { detail, revision }) : whole;
  return { revision, since, whole, shown };
}

/** It takes promises, so that its reads go to the database together with theirs. */
async function stateOf(
  context: Context,
  found: FoundPlan,
  pending: { detail: Promise<PlanDetail>; diffs: Promise<Diffs> },
  wanted: WantedThreads,
): Promise<ReviewState> {
  const { runtime, actor } = context;
  const { plan, app } = found;
  const [detail, { revision }, rows, authorsOf, threads, timeline] = await Promise.all([
    pending.detail,
    pending.diffs,
    listRevisions(runtime.db, plan.id),
    loadAuthors(runtime.db, plan.id),
    threadsOf(runtime.db, plan.id, pending.diffs, wanted),
    timelineOf(context, plan),
  ]);
  const read = rows.find((row) => row.revision === revision);
  if (!read) throw noSuchRevision();
  const refusalOf = (verdict: Verdict): string | null =>
    can(actor, "review", app)
      ? (verdictRefusal(detail, actor, { verdict, revision })?.message ?? null)
      : "You cannot review this app. An admin can make you a reviewer.";
  return {
    stamp: found.stamp,
    plan: planSummary(context, detail, read),
    changeCount: read.changeCount,
    outputCount: changedOutputs([{ revision: read }]),
    revisions: authored(rows, authorsOf),
    ...threads,
    timeline,
    reader: {
      id: actor.id,
      isAuthor: isAuthor(plan, { id: actor.id, email: actor.name }),
      isAdmin: can(actor, "admin"),
      canComment: can(actor, "comment", app),
      canSubmit: can(actor, "plan:submit", app),
      refusals: { approve: refusalOf("approve"), "request-changes": refusalOf("request-changes") },
    },
  };
}

export async function getReviewState(
  context: Context,
  planId: string,
  choice: Choice,
  wanted: WantedThreads = {},
): Promise<ReviewState> {
  const found = await findPlan(context, planId);
  const reading = { revision: choice.revision ?? found.plan.revision, since: choice.since };
  return stateOf(context, found, { detail: detailOf(context, found), diffs: diffsOf(context, found, reading) }, wanted);
}

/** One query. It is always true of a plan that the reader may not see, since they can have no stamp of it. */
export async function planHasChanged(context: Context, planId: string, known: string): Promise<boolean> {
  await authorizeList(context, "a plan");
  return (await stampOfPlans(context, { planId })) !== known;
}

export interface ReviewScreen {
  reading: Reading;
  state: ReviewState;
  opening: DiffOpening;
  /** The route that answers the diff's further questions. */
  source: string;
  viewed: string[];
  code?: CodeLinks;
  /** Of the whole revision, even while only a comparison is shown. */
  ticks: Tick[];
  /** The names of the outputs that the revision changes. */
  outputs: string[];
}

/** The revision that this reader last gave a verdict on, if the plan has changed since and still wants one. */
function lastReviewed({ actor }: Context, { plan, standing, revision }: PlanDetail): number | undefined {
  const own = standing.verdicts.find(({ id, planId }) => id === actor.id && planId === plan.id);
  const inReview = ["open", "approved", "changes-requested"].includes(standing.status);
  return inReview && own?.lapsed && own.revision < revision.sameSince ? own.revision : undefined;
}

/** A link that names no revision and no resource takes a returning reviewer to what changed since their review. */
export async function openReview(
  context: Context,
  found: FoundPlan,
  choice: Choice,
  params: URLSearchParams,
): Promise<ReviewScreen> {
  const { runtime } = context;
  const { plan, app } = found;
  const revision = choice.revision ?? plan.revision;
  const detail = detailOf(context, found);
  const diffs = detail.then((known) => {
    const since =
      choice.since ?? (choice.revision || params.has("resource") ? undefined : lastReviewed(context, known));
    return diffsOf(context, found, { revision, since: since === revision ? undefined : since });
  });
  const [state, { since, whole, shown }, viewed, linksAt] = await Promise.all([
    stateOf(context, found, { detail, diffs }, {}),
    diffs,
    viewedKeys(context, found, revision),
    loadPlanDiff(runtime, found, revision).then(({ trace }) => codeLinksIn(runtime.db, trace?.repository)),
  ]);
  return {
    reading: { revision, since },
    state,
    code: linksAt(state.plan.commit),
    opening: await openingOf(runtime, shown, params),
    source: `/api/v1/plans/${plan.id}/view?revision=${revision}${since ? `&since=${since}` : ""}&masking=${app.scrubsDone}`,
    viewed,
    ticks: ticksOf([{ planId: plan.id, findings: whole.findings }]),
    outputs: whole.outputs.map(({ name }) => name),
  };
}
