/** Gives each new state version its review: what accounts for it, if anything does. */

import type { Runtime } from "@/lib/platform/runtime/runtime";
import type { App, OwnWrite, Version } from "@/lib/state/apps/tables";
import { type Attribution, attribute, loadSuspects, type Write } from "./attribute";
import { compare, differenceCount, isComparable } from "./compare";
import { loadEdited, loadOwnWrites, loadPredecessors, loadVersions } from "./nearby-versions";
import type { ReviewOutcome } from "./outcomes";
import { recordObserved } from "./record-writes";
import { reviewsOf } from "./tables";
import { watchedSince } from "./watching";
import type { Observed } from "./words";

export function plain(outcome: ReviewOutcome): Attribution {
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

async function changesNothing(runtime: Runtime, { version, previous }: Write, edited: boolean): Promise<boolean> {
  const hadState = previous !== undefined && previous.status !== "deleted" && previous.status !== "empty";
  if (version.status === "empty") return !hadState;
  const pair = { base: previous, result: version };
  if (!isComparable(pair) || (hadState ? previous.lineage !== version.lineage : version.resources)) return false;
  if (hadState && version.summary) {
    const { add, change, destroy, move, outputs } = version.summary;
    if (add || change || destroy || move || outputs) return false;
    if (!edited) return true;
  }
  // Totals of zero can hide two objects that swapped addresses.
  return differenceCount(await compare(runtime, { ...pair, plan: null, run: "unseen" })) === 0;
}

/** Sync reports each version here, oldest first, once it is summarised. After a crash or a rebuild it does so again. */
export async function observeWrites(runtime: Runtime, app: App, written: Version[]): Promise<void> {
  const { db } = runtime;
  const known = await reviewsOf(
    db,
    written.map(({ id }) => id),
  );
  const freshIds = written.flatMap(({ id }) => (known.has(id) ? [] : [id]));
  if (freshIds.length === 0) return;
  // Read again, since positions may have been renumbered.
  const fresh = (await loadVersions(db, freshIds)).sort((a, b) => a.position - b.position);
  const previousOf = await loadPredecessors(db, fresh);
  const predecessors = [...previousOf.values()].filter((version) => version !== undefined);
  const reviews: Map<string, Attribution> = await reviewsOf(
    db,
    predecessors.map(({ id }) => id),
  );
  const since = await watchedSince(db, app.sourceId);
  const ownOf = await loadOwnWrites(db, app.id, fresh);
  const edited = await loadEdited(db, fresh);
  const suspects = await loadSuspects(runtime, app);
  const landmarks = await loadVersions(db, [
    ...suspects.applies.flatMap(({ baseVersionId, lastVersionId }) => [baseVersionId, lastVersionId]),
    ...[...reviews.values()].map(({ baseVersionId }) => baseVersionId),
  ]);
  const history = new Map([...predecessors, ...landmarks].map((version) => [version.id, version]));

  async function review(write: Write, own: OwnWrite | undefined): Promise<Attribution> {
    if (own && own.kind !== "backend") return plain(own.kind);
    const attributed = await attribute(runtime, suspects, write);
    if (attributed) return attributed;
    const watched = own || (write.previousReview && write.previousReview.outcome !== "before-statehouse");
    if (!watched && write.version.storedAt < since) return plain("before-statehouse");
    return plain((await changesNothing(runtime, write, edited.has(write.version.id))) ? "unchanged" : "unreviewed");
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
    const applier = suspects.applies.find(({ id }) => id === attribution.applyId)?.actor.name;
    observed.push({ version, attribution, own, applier });
  }
  await recordObserved(runtime, app, observed);
  if (observed.some(({ attribution }) => attribution.applyId)) runtime.jobs.wake("applies");
}
