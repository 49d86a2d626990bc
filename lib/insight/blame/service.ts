/** A resource's own history, and which version last set each of its attributes. */

import { type Action, objectKey } from "@/lib/core/diff/model";
import { inBatches } from "@/lib/core/lists/in-batches";
import { loadWrites, type Write } from "@/lib/insight/estate/writes";
import type { AppMove } from "@/lib/insight/moves/service";
import type { Queryable } from "@/lib/platform/db/database";
import { type Page, type PageQuery, slicePage } from "@/lib/platform/http/paging";
import { ServiceError } from "@/lib/platform/process/errors";
import type { Context } from "@/lib/platform/runtime/context";
import type { Runtime } from "@/lib/platform/runtime/runtime";
import type { AppRef } from "@/lib/state/apps/app-ref";
import type { Version } from "@/lib/state/apps/tables";
import { type App, Work } from "@/lib/state/apps/tables";
import { loadBodiesAcross, pick } from "@/lib/state/apps/version-store";
import { bodyToShow, labelsOf, openVersion } from "@/lib/state/browse/resources";
import { type FollowedStep as Step, stepsAcrossApps } from "./across-apps";
import type { BlameRow, Wanted } from "./rows";
import { parseObjectKey } from "./steps";
import type { BodyPair, ChangeSummary } from "./tasks";
import { blameTasks } from "./tasks";

export interface Biography {
  app: App;
  /** The version that it is told up to. */
  version: Version;
  /** Where the object is by then. */
  key: string;
  /** Newest first. */
  steps: Step[];
  /** Whether that version still holds it. */
  present: boolean;
  /** False while sync is reading this app's history. */
  complete: boolean;
  /** History and blame mostly need the same rows. */
  loaded: { bodies: Map<string, string>; writes: Map<string, Write> };
}

export interface HistoryItem extends ChangeSummary {
  key: string;
  previousAddress: string | null;
  action: Action;
  version: Write;
  /** Of the version, if that is another app than the one asked about. */
  app: AppRef | null;
  move?: AppMove;
}

export interface BlamedAttribute extends Omit<BlameRow, "setBy"> {
  /** Null if the history that would tell is not read yet. */
  version: Write | null;
  app: HistoryItem["app"];
  /** The object's key in that version. */
  key: string;
}

const STEPS_PER_READ = 50;

export async function openBiography(context: Context, appId: string, key: string, at?: string): Promise<Biography> {
  const { runtime } = context;
  const { app, version } = await openVersion(context, appId, at || "head");
  const steps = await stepsAcrossApps(context, app.id, parseObjectKey(key), version.position);
  const complete = app.work === Work.none;
  const loaded = { bodies: new Map(), writes: new Map() };
  const [last] = steps;
  const emptied = version.status === "deleted" || version.status === "empty";
  if (last)
    return {
      app,
      version,
      steps,
      loaded,
      complete,
      key: objectKey(last),
      present: last.action !== "delete" && !emptied,
    };
  const labels = version.status === "indexed" ? await labelsOf(runtime, app, version) : [];
  if (labels.some((label) => objectKey(label) === key))
    return { app, version, steps, loaded, key, complete: false, present: true };
  throw new ServiceError(
    "not-found",
    "This app has had no resource at that address. A search with history can find it.",
  );
}

async function bodyPairs(db: Queryable, { loaded: { bodies } }: Biography, steps: Step[]): Promise<BodyPair[]> {
  const sides = steps.map(({ appId, beforeId, afterId, move }) => [
    beforeId ? { appId: move?.from.appId ?? appId, id: beforeId } : undefined,
    afterId ? { appId, id: afterId } : undefined,
  ]);
  const wanted = new Map(sides.flat().flatMap((side) => (side ? [[side.appId + side.id, side]] : [])));
  const missing = [...wanted].flatMap(([id, side]) => (bodies.has(id) ? [] : [side]));
  for (const id of bodies.keys()) if (!wanted.has(id)) bodies.delete(id);
  for (const [id, body] of await loadBodiesAcross(db, missing)) bodies.set(id, await bodyToShow(db, body));
  return sides.map((pair) => {
    const [before, after] = pair.map((side) => side && pick(bodies, [side.appId + side.id])[0]);
    return { before, after };
  });
}

async function writesOf(
  db: Queryable,
  { loaded: { writes } }: Biography,
  versionIds: string[],
): Promise<Map<string, Write>> {
  const missing = [...new Set(versionIds)].filter((id) => !writes.has(id));
  if (missing.length > 0) for (const [id, write] of await loadWrites(db, missing)) writes.set(id, write);
  return writes;
}

function formerApp({ app, steps }: Biography, step: Step | undefined): AppRef | null {
  if (!step || step.appId === app.id) return null;
  return steps.find(({ move }) => move?.from.appId === step.appId)?.move?.from.app ?? null;
}

export async function historyOf(runtime: Runtime, biography: Biography, query: PageQuery): Promise<Page<HistoryItem>> {
  const { items, next } = slicePage(biography.steps, query);
  const summaries = await runtime.workers.run(
    blameTasks.summariseChanges,
    await bodyPairs(runtime.db, biography, items),
  );
  const versionIds = items.map(({ versionId }) => versionId);
  const writes = pick(await writesOf(runtime.db, biography, versionIds), versionIds);
  return {
    items: items.map((step, index) => ({
      ...(summaries[index] as ChangeSummary),
      ...{ key: objectKey(step), previousAddress: step.previousAddress, action: step.move ? "move" : step.action },
      ...{ app: formerApp(biography, step), move: step.move },
      version: writes[index] as Write,
    })),
    next,
  };
}

/** Of a resource that is gone, the attributes it last had. */
export async function blameOf(
  runtime: Runtime,
  biography: Biography,
  wanted: Wanted = { from: 0, to: Number.POSITIVE_INFINITY },
): Promise<BlamedAttribute[]> {
  const { db } = runtime;
  const { steps } = biography;
  const living = steps[0]?.action === "delete" ? steps.slice(1) : steps;
  let body: string | undefined;
  let state: { passed: number; progress?: string; reached?: string } = { passed: 0 };
  for (const batch of living[0]?.afterId ? inBatches(living, STEPS_PER_READ) : []) {
    const pairs = await bodyPairs(db, biography, batch);
    body ??= pairs[0]?.after;
    const { progress, isDone } = await runtime.workers.run(blameTasks.blameChanges, { pairs, ...state });
    state = { passed: state.passed + batch.length, progress, reached: pairs.at(-1)?.before };
    if (isDone) break;
  }
  if (!body || !state.progress) return [];
  const rows = await runtime.workers.run(blameTasks.listBlamed, { body, progress: state.progress, wanted });
  const writes = await writesOf(
    db,
    biography,
    rows.flatMap(({ setBy }) => living[setBy ?? -1]?.versionId ?? []),
  );
  return rows.map(({ setBy, ...row }) => {
    const step = living[setBy ?? -1];
    const version = writes.get(step?.versionId ?? "") ?? null;
    return { ...row, version, app: formerApp(biography, step), key: step ? objectKey(step) : biography.key };
  });
}
