/** What a change set's page is sent. */

import { and, eq, not, sql } from "drizzle-orm";
import pLimit from "p-limit";
import type { ChangeDetail } from "@/lib/core/diff-view/model";
import { can } from "@/lib/core/permissions/access";
import type { CodeLinks } from "@/lib/core/repository/links";
import { appLabel } from "@/lib/core/terraform/workspace";
import { among } from "@/lib/platform/db/columns";
import { query, read } from "@/lib/platform/db/reads";
import { consult } from "@/lib/platform/diffs/consult";
import { passDiff } from "@/lib/platform/diffs/large";
import { diffTasks } from "@/lib/platform/diffs/tasks";
import { cached } from "@/lib/platform/runtime/cache";
import type { Context } from "@/lib/platform/runtime/context";
import { derivedId } from "@/lib/platform/runtime/ids";
import type { Runtime } from "@/lib/platform/runtime/runtime";
import type { Member } from "@/lib/review/change-sets/members";
import type { SeenSet } from "@/lib/review/change-sets/service";
import { codeLinksIn } from "@/lib/review/plans/code-links";
import { compareSides, type ShownComparison } from "@/lib/review/plans/compare";
import { loadPlanDiff } from "@/lib/review/plans/store";
import { planRevisions, plans } from "@/lib/review/plans/tables";
import { apps } from "@/lib/state/apps/tables";
import { CHANGES_AT_FIRST } from "./model";
import { type PlanReading, sinceReview, wholeReading } from "./reading";
import { findSet, type SetState, stateOf } from "./state";
import { type FoldedSet, foldingTasks, type StoredPlan } from "./tasks";

export interface PlanOnScreen extends PlanReading {
  appId: string;
  label: string;
  /** The route that answers questions about the diff that is shown. */
  source: string;
  code?: CodeLinks;
}

export interface SetScreen {
  state: SetState;
  /** A verdict is for these revisions, whatever the state says later. */
  shown: PlanOnScreen[];
  /** `since` shows only what differs from what the reader reviewed. `all` is the other view, where both exist. */
  view: "since" | "all" | "only";
  /** The apps that the reader reviewed, and that are no longer in the set. */
  left: string[];
  folded: FoldedSet;
  /** Of the first folded changes, in the first of their apps, by the change's id. */
  details: Record<string, ChangeDetail>;
}

interface Read {
  member: Member;
  reading: PlanReading;
}

const COMPARISONS_AT_ONCE = 4;

function comparisonOf(runtime: Runtime, { member: detail, reading }: Read): Promise<ShownComparison> | undefined {
  const { since, revision } = reading;
  return since ? compareSides(runtime, { detail, revision: since }, { detail, revision }) : undefined;
}

async function storedPlans(runtime: Runtime, reads: Read[]): Promise<StoredPlan[]> {
  const { planId, revision, diff } = planRevisions;
  const wanted = reads.map(({ reading }) => `${reading.planId} ${reading.revision}`);
  const ids = reads.map(({ reading }) => reading.planId);
  const rows = await runtime.db
    .select({ planId, diff })
    .from(planRevisions)
    .where(and(among(planId, ids), among(sql`${planId} || ' ' || ${revision}`, wanted)));
  const diffs = new Map(rows.map((row) => [row.planId, row.diff]));
  return pLimit(COMPARISONS_AT_ONCE).map(reads, async (read) => {
    const { name, workspace, qualifier } = read.member.app;
    const comparison = await comparisonOf(runtime, read);
    return {
      ...read.reading,
      app: { name, workspace, qualifier },
      packedDiff: new Uint8Array(diffs.get(read.reading.planId) ?? []),
      comparison: comparison && passDiff(comparison),
    };
  });
}

async function firstDetails(runtime: Runtime, reads: Read[], { changes }: FoldedSet): Promise<SetScreen["details"]> {
  const details: SetScreen["details"] = {};
  for (const { id, section, shares } of changes.slice(0, CHANGES_AT_FIRST)) {
    const [share] = shares;
    const read = reads.find(({ reading }) => reading.planId === share?.planId);
    if (!share || !read) continue;
    const diff = await (comparisonOf(runtime, read) ?? loadPlanDiff(runtime, read.member, read.reading.revision));
    const detail = await consult(runtime, diffTasks.describeChange, diff, { section, key: share.key });
    if (detail) details[id] = detail;
  }
  return details;
}

/** One entry of the cache for the whole set, since an entry for each plan would push everything else out. */
function foldingOf(runtime: Runtime, all: Read[]): Promise<Pick<SetScreen, "folded" | "details">> {
  const reads = all.filter(({ member, reading }) => reading.since || !member.revision.noChanges);
  const name = JSON.stringify(reads.map(({ member: { app }, reading }) => [reading, appLabel(app), app.scrubsDone]));
  return cached(runtime, `folding ${derivedId(name)}`, async () => {
    const text = await runtime.workers.run(foldingTasks.foldStoredPlans, await storedPlans(runtime, reads));
    const folded = JSON.parse(text) as FoldedSet;
    const details = await firstDetails(runtime, reads, folded);
    return { value: { folded, details }, size: text.length + JSON.stringify(details).length };
  });
}

function onScreen({ member: { app }, reading }: Read): PlanOnScreen {
  const { planId, revision, since } = reading;
  const search = `revision=${revision}${since ? `&since=${since}` : ""}&masking=${app.scrubsDone}`;
  return { ...reading, appId: app.id, label: appLabel(app), source: `/api/v1/plans/${planId}/view?${search}` };
}

async function reviewedAndGone({ runtime, actor }: Context, { set, members }: SeenSet): Promise<string[]> {
  const reviewed = sql`exists (select from reviews where plan_id = ${plans.id} and user_id = ${actor.id})`;
  const rows = await read(
    runtime.db,
    query
      .select({ app: apps })
      .from(plans)
      .innerJoin(apps, eq(apps.id, plans.appId))
      .where(and(eq(plans.changeSetId, set.id), not(plans.member), reviewed)),
  );
  const gone = rows.filter(({ app }) => can(actor, "view", app) && !members.some((member) => member.app.id === app.id));
  return [...new Set(gone.map(({ app }) => appLabel(app)))].sort();
}

/** A returning reviewer is taken to what differs from what they reviewed, unless they ask for `everything`. */
export async function openChangeSet(context: Context, id: string, everything = false): Promise<SetScreen> {
  const seen = await findSet(context, id);
  const news = sinceReview(seen.members, context.actor.id);
  const view = !news ? "only" : everything ? "all" : "since";
  const reads = seen.members.map((member, position) => ({
    member,
    reading: (view === "since" && news?.[position]) || wholeReading(member),
  }));
  const [state, folding, linksAt, left] = await Promise.all([
    stateOf(context, seen),
    foldingOf(context.runtime, reads),
    codeLinksIn(context.runtime.db, seen.set.repository),
    reviewedAndGone(context, seen),
  ]);
  const shown = reads.map((read) => ({ ...onScreen(read), code: linksAt(read.member.revision.commit) }));
  return { state, view, shown, left, ...folding };
}
