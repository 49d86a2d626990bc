/** Gives each new state version its review: what accounts for it, if anything does. */
import { asc, eq } from "drizzle-orm";
import type { App } from "@/lib/apps/tables";
import type { Runtime } from "@/lib/runtime/runtime";
import { type Version, versions } from "@/lib/versions/tables";
import { type OwnWrite, ownWrites } from "@/lib/writes/tables";
import { type Attribution, attribute, loadSuspects, type Write } from "./attribute";
import { compare, differenceCount, isComparable } from "./compare";
import type { ReviewOutcome } from "./outcomes";
import { type Observed, recordObserved } from "./record-writes";
import { reviewsOf } from "./tables";
import { watchedSince } from "./watching";

/** An own write's row comes just before its object. The same bytes put back later are someone else's doing. */
const OWN_WRITE_WINDOW_MS = 15 * 60_000;

function plain(outcome: ReviewOutcome): Attribution {
  return {
    outcome,
    applyId: null,
    planId: null,
    revision: null,
    planTitle: null,
    planAuthor: null,
    approvers: [],
    aroundGate: false,
    baseVersionId: null,
    differences: [],
    differenceCount: 0,
  };
}

async function changesNothing(runtime: Runtime, { version, previous }: Write): Promise<boolean> {
  const hadState = previous !== undefined && previous.status !== "deleted" && previous.status !== "empty";
  if (version.status === "empty") return !hadState;
  const pair = { base: previous, result: version };
  if (!isComparable(pair) || (hadState && previous.lineage !== version.lineage)) return false;
  const { add, change, destroy, move, outputs } = version.summary ?? {};
  if (hadState && (add || change || destroy || move || outputs)) return false;
  return differenceCount(await compare(runtime, { ...pair, plan: null, run: "unseen" })) === 0;
}

/** Each row accounts for one version: the first with its content that was stored around its time. */
function ownWritesByVersion(rows: OwnWrite[], history: Version[]): Map<string, OwnWrite> {
  const unclaimed = new Map<string | null, OwnWrite[]>();
  for (const row of rows) unclaimed.set(row.contentDigest, [...(unclaimed.get(row.contentDigest) ?? []), row]);
  const found = new Map<string, OwnWrite>();
  for (const { id, contentDigest, storedAt } of history) {
    const candidates = unclaimed.get(contentDigest) ?? [];
    const at = candidates.findIndex((row) => Math.abs(row.at.getTime() - storedAt.getTime()) < OWN_WRITE_WINDOW_MS);
    for (const row of at < 0 ? [] : candidates.splice(at, 1)) found.set(id, row);
  }
  return found;
}

/** Sync reports each version here, oldest first, once it is summarised. After a crash or a rebuild it does so again. */
export async function observeWrites(runtime: Runtime, app: App, written: Version[]): Promise<void> {
  const { db } = runtime;
  const ordered = await db.select().from(versions).where(eq(versions.appId, app.id)).orderBy(asc(versions.position));
  const history = new Map(ordered.map((version) => [version.id, version]));
  const previousOf = new Map(ordered.map((version, at) => [version.id, ordered[at - 1]]));
  const involved = written.flatMap(({ id }) => [id, previousOf.get(id)?.id ?? id]);
  const reviews: Map<string, Attribution> = await reviewsOf(db, [...new Set(involved)]);
  const fresh = written.flatMap(({ id }) => (reviews.has(id) ? [] : (history.get(id) ?? [])));
  if (fresh.length === 0) return;

  const since = await watchedSince(db, app.sourceId);
  const ownRows = await db.select().from(ownWrites).where(eq(ownWrites.appId, app.id)).orderBy(asc(ownWrites.at));
  const ownOf = ownWritesByVersion(ownRows, ordered);
  const suspects = await loadSuspects(runtime, app);

  async function review(write: Write, own: OwnWrite | undefined): Promise<Attribution> {
    if (own && own.kind !== "backend") return plain(own.kind);
    const attributed = await attribute(runtime, suspects, write);
    if (attributed) return attributed;
    const watched = own || (write.previousReview && write.previousReview.outcome !== "before-statehouse");
    if (!watched && write.version.storedAt < since) return plain("before-statehouse");
    return plain((await changesNothing(runtime, write)) ? "unchanged" : "unreviewed");
  }

  const observed: Observed[] = [];
  for (const version of fresh) {
    runtime.stopping.throwIfAborted();
    const [previous, own] = [previousOf.get(version.id), ownOf.get(version.id)];
    const attribution = await review(
      { version, previous, history, previousReview: previous && reviews.get(previous.id) },
      own,
    );
    reviews.set(version.id, attribution);
    observed.push({ version, attribution, own });
  }
  await recordObserved(runtime, app, observed);
  if (observed.some(({ attribution }) => attribution.applyId)) runtime.jobs.wake("applies");
}
