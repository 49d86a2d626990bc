/** Tells from the comings and goings of objects which went from one app to another. Doubt means no. */

import { Proof } from "@/lib/core/diff/recognition";
import { groupBy } from "@/lib/core/lists/group-by";
import { DAY_MS } from "@/lib/core/time/units";

/** One object coming to an app, or leaving it. */
export interface Passage {
  object: string;
  proof: string;
  came: boolean;
  appId: string;
  versionId: string;
  lineage: string | null;
  position: number;
  at: number;
  /** An approved plan created or destroyed it, so it was neither imported nor forgotten. */
  planned: boolean;
}

export interface Move<P extends Passage = Passage> {
  from: P;
  to: P;
  /** False where another object of the same name would look the same. */
  certain: boolean;
}

/** Other apps that took the object in while this one had it, and had it still when it left. */
function heldElsewhere<P extends Passage>(from: P, byApp: Map<string, P[]>): P[] {
  const since = byApp.get(from.appId)?.findLast(({ came, position }) => came && position < from.position)?.at ?? 0;
  const holders = [...byApp].flatMap(([appId, passages]) => {
    const last = passages.findLast(({ at }) => at <= from.at);
    if (appId === from.appId || !last?.came || last.at < since) return [];
    const kept = last === passages.at(-1);
    // A copy of a whole state that loses the object too is only a mirror.
    return kept || last.lineage !== from.lineage ? [{ last, kept }] : [];
  });
  return (holders.length > 1 ? holders.filter(({ kept }) => kept) : holders).map(({ last }) => last);
}

function nextToTake<P extends Passage>(from: P, passages: P[]): P[] {
  const later = passages.filter(
    ({ came, appId, position, at }) => came && (appId === from.appId ? position > from.position : at > from.at),
  );
  const first = Math.min(...later.map(({ at }) => at));
  return later.filter(({ at }) => at === first);
}

function movesOfOne<P extends Passage>(passages: P[]): Move<P>[] {
  const byApp = groupBy(
    passages.toSorted((a, b) => a.position - b.position),
    ({ appId }) => appId,
  );
  const taken = new Set<P>();
  const departures = passages.filter(({ came }) => !came).sort((a, b) => a.at - b.at);
  return departures.flatMap((from) => {
    const holders = heldElsewhere(from, byApp).filter((to) => !taken.has(to));
    const [to, ...rivals] = holders.length > 0 ? holders : nextToTake(from, passages);
    if (!to || rivals.length > 0 || taken.has(to) || to.appId === from.appId || from.planned || to.planned) return [];
    taken.add(to);
    // Two objects cannot have one full name at the same time.
    return [{ from, to, certain: from.proof === Proof.unique || (from.proof === Proof.name && to.at < from.at) }];
  });
}

/** `passages` holds all that is known of each object in it. */
export function pairPassages<P extends Passage>(passages: P[]): Move<P>[] {
  const candidates = [...groupBy(passages, ({ object }) => object).values()].flatMap((ofOne) => {
    // Two resources of one state with one id are not told apart by it.
    const places = new Set(ofOne.map(({ versionId }) => versionId));
    return places.size === ofOne.length ? movesOfOne(ofOne) : [];
  });
  return [...groupBy(candidates, ({ from, to }) => `${from.versionId} ${to.versionId}`).values()].flatMap((together) =>
    together.some(({ certain }) => certain)
      ? together
      : together.filter(({ from, to }) => from.proof === to.proof && Math.abs(to.at - from.at) <= DAY_MS),
  );
}
