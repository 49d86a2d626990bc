/** What exists, going by an app's history. A rollback changes the record alone, so only other writes are evidence. */
import { and, eq } from "drizzle-orm";
import type { Diff } from "@/lib/core/diff/model";
import type { Runtime } from "@/lib/platform/runtime/runtime";
import { type App, ownWrites, type Version } from "@/lib/state/apps/tables";
import { diffVersions } from "@/lib/state/browse/compare";
import { acrossLineages, arrivalsIn, type Impact, impactOf, lossesIn, type Strays } from "./impact";
import { pushedBackFrom } from "./pushed-back";

export interface Past {
  app: App;
  /** Newest first. */
  history: Version[];
  target: Version;
}

export interface Judgement extends Impact {
  /** The head, unless that is deleted or damaged. */
  lastReadable: Version;
  /** The newest readable version that did not merely restore another. It stands for what exists. */
  lastApplied: Version;
}

interface Step {
  version: Version;
  restores: boolean;
  /** It restored only some resources. */
  partial: boolean;
}

/** Readable versions, newest first, as far back as it takes to know what the target and each rollback replaced. */
async function stepsOf(runtime: Runtime, { app, history, target }: Past): Promise<Step[]> {
  const rollbacks = await runtime.db
    .select()
    .from(ownWrites)
    .where(and(eq(ownWrites.appId, app.id), eq(ownWrites.kind, "rollback")));
  // An apply raises the serial, so the same bytes again are an old version that was copied back by hand.
  const origins = new Map(history.map(({ contentDigest, id }) => [contentDigest, id]));
  for (const { contentDigest, restoredVersionId } of rollbacks) origins.set(contentDigest, restoredVersionId ?? "");
  const partial = new Set<string | null>(rollbacks.flatMap((write) => (write.restoredPart ? write.contentDigest : [])));
  const steps: Step[] = [];
  const [toReach, awaitingApply] = [new Set([target.id]), new Set([target.lineage])];
  for (const [at, version] of history.entries()) {
    if (toReach.size + awaitingApply.size === 0) break;
    toReach.delete(version.id);
    if (version.status !== "indexed") continue;
    let origin = origins.get(version.contentDigest) ?? version.id;
    if (origin === version.id) origin = (await pushedBackFrom(runtime.db, version, history.slice(at + 1))) ?? origin;
    const restores = origin !== version.id;
    steps.push({ version, restores, partial: partial.has(version.contentDigest) });
    if (restores) {
      toReach.add(origin);
      awaitingApply.add(version.lineage);
    } else awaitingApply.delete(version.lineage);
  }
  return steps;
}

type Compare = (before: Version, after: Version) => Promise<Diff>;

interface LeftOut {
  /** The last version that held them. */
  from: Version;
  objects: Set<string>;
}

/** What a rollback dropped from the state that the next apply began with. It exists until a later version holds it. */
async function findLeftOut(steps: Step[], compare: Compare): Promise<LeftOut[]> {
  let leftOut: LeftOut[] = [];
  let applied: Version | undefined;
  let restored: Version | undefined;
  const dropArrivals = (diff: Diff): void => {
    for (const object of arrivalsIn(diff)) for (const { objects } of leftOut) objects.delete(object);
    leftOut = leftOut.filter(({ objects }) => objects.size > 0);
  };
  for (const { version, restores } of steps.toReversed()) {
    if (restores) {
      restored = version;
      continue;
    }
    if (applied && restored) {
      const rollback = await compare(applied, restored);
      dropArrivals(rollback);
      leftOut.push({ from: applied, objects: lossesIn(rollback) });
    }
    const base = restored ?? applied;
    if (base && leftOut.length > 0 && version.summary?.add !== 0) dropArrivals(await compare(base, version));
    [applied, restored] = [version, undefined];
  }
  return leftOut;
}

/** Someone picked these out to be restored, so they are taken to exist though no apply has met them since. */
async function findPutBack(steps: Step[], compare: Compare): Promise<Set<string>> {
  const objects = new Set<string>();
  for (const [at, { version, restores, partial }] of steps.entries()) {
    const replaced = steps[at + 1]?.version;
    if (!restores || !replaced) break;
    if (partial) for (const object of arrivalsIn(await compare(replaced, version))) objects.add(object);
  }
  return objects;
}

function lastApplied(steps: Step[]): Version | undefined {
  return (steps.find(({ restores }) => !restores) ?? steps.at(-1))?.version;
}

/** Deleting or overwriting a state destroys nothing either, so each lineage is judged by itself. */
export async function judgeRollback(runtime: Runtime, past: Past): Promise<Judgement> {
  const { app, target } = past;
  const compare: Compare = (before, after) => diffVersions(runtime, app, { before, after });
  const steps = await stepsOf(runtime, past);
  const impactOn = async (lineage: string | null): Promise<Impact> => {
    const own = steps.filter(({ version }) => version.lineage === lineage);
    const strays: Strays[] = [];
    for (const { from, objects } of await findLeftOut(own, compare))
      strays.push({ objects, diff: await compare(from, target) });
    const objects = await findPutBack(own, compare);
    const putBack = objects.size > 0 ? { objects, diff: await compare(own[0]?.version ?? target, target) } : undefined;
    return impactOf(await compare(lastApplied(own) ?? target, target), strays, putBack);
  };
  const judged = { lastReadable: steps[0]?.version ?? target, lastApplied: lastApplied(steps) ?? target };
  let impact = await impactOn(target.lineage);
  for (const lineage of new Set([judged.lastReadable.lineage, judged.lastApplied.lineage])) {
    if (lineage !== target.lineage) impact = acrossLineages(impact, await impactOn(lineage));
  }
  return { ...impact, ...judged };
}
