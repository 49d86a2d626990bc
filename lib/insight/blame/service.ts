/** A resource's own history, and which version last set each of its attributes. */

import { pathLabel } from "@/lib/core/diff/cursor";
import { type Action, objectKey } from "@/lib/core/diff/model";
import { toShown } from "@/lib/core/terraform/shown";
import { type Path, type Shown, valueAt } from "@/lib/core/terraform/value";
import { loadWrites, type Write } from "@/lib/insight/estate/writes";
import type { AppMove } from "@/lib/insight/moves/service";
import { inBatches } from "@/lib/platform/db/columns";
import type { Queryable } from "@/lib/platform/db/database";
import { type Page, type PageQuery, slicePage } from "@/lib/platform/http/paging";
import { ServiceError } from "@/lib/platform/process/errors";
import type { Context } from "@/lib/platform/runtime/context";
import type { Runtime } from "@/lib/platform/runtime/runtime";
import type { AppRef } from "@/lib/state/apps/app-ref";
import type { Version } from "@/lib/state/apps/tables";
import { type App, Work } from "@/lib/state/apps/tables";
import { loadBodiesAcross, pick } from "@/lib/state/apps/version-store";
import { labelsOf, loadInstances, openVersion, readyToShow } from "@/lib/state/browse/resources";
import { REMOTE_STATE } from "@/lib/state/masking/remote-outputs";
import { type FollowedStep as Step, stepsAcrossApps } from "./across-apps";
import { parseObjectKey } from "./steps";
import type { BodyPair, ChangeSummary } from "./tasks";
import { blameTasks } from "./tasks";
import { leafPaths, type Traced } from "./trace";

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

export interface BlamedAttribute {
  path: Path;
  label: string;
  value: Shown;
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
  const [last] = steps;
  const emptied = version.status === "deleted" || version.status === "empty";
  if (last)
    return { app, version, steps, complete, key: objectKey(last), present: last.action !== "delete" && !emptied };
  const labels = version.status === "indexed" ? await labelsOf(runtime, app, version) : [];
  if (labels.some((label) => objectKey(label) === key))
    return { app, version, steps, key, complete: false, present: true };
  throw new ServiceError(
    "not-found",
    "This app has had no resource at that address. A search with history can find it.",
  );
}

async function bodyPairs(db: Queryable, steps: Step[]): Promise<BodyPair[]> {
  const sides = steps.map(({ appId, beforeId, afterId, move }) => [
    beforeId ? { appId: move?.from.appId ?? appId, id: beforeId } : undefined,
    afterId ? { appId, id: afterId } : undefined,
  ]);
  const wanted = new Map(sides.flat().flatMap((side) => (side ? [[side.appId + side.id, side]] : [])));
  const bodies = await loadBodiesAcross(db, [...wanted.values()]);
  for (const [id, body] of bodies)
    if (body.includes(REMOTE_STATE)) bodies.set(id, JSON.stringify(await readyToShow(db, body)));
  return sides.map((pair) => {
    const [before, after] = pair.map((side) => side && pick(bodies, [side.appId + side.id])[0]);
    return { before, after };
  });
}

function formerApp({ app, steps }: Biography, step: Step | undefined): AppRef | null {
  if (!step || step.appId === app.id) return null;
  return steps.find(({ move }) => move?.from.appId === step.appId)?.move?.from.app ?? null;
}

export async function historyOf(runtime: Runtime, biography: Biography, query: PageQuery): Promise<Page<HistoryItem>> {
  const { items, next } = slicePage(biography.steps, query);
  const summaries = await runtime.workers.run(blameTasks.summariseChanges, await bodyPairs(runtime.db, items));
  const versionIds = items.map(({ versionId }) => versionId);
  const writes = pick(await loadWrites(runtime.db, versionIds), versionIds);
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
export async function blameOf(runtime: Runtime, biography: Biography): Promise<BlamedAttribute[]> {
  const { db } = runtime;
  const { app, steps } = biography;
  const living = steps[0]?.action === "delete" ? steps.slice(1) : steps;
  const [instance] = living[0]?.afterId ? await loadInstances(db, app.id, [living[0].afterId]) : [];
  if (!instance) return [];
  const paths = leafPaths(instance.attributes);
  const setBy = new Map<number, Step | undefined>();
  let traced: Traced[] = paths.map((path, index) => ({ index, path }));
  let reached: string | undefined;
  for (const batch of inBatches(living, STEPS_PER_READ)) {
    if (traced.length === 0) break;
    const pairs = await bodyPairs(db, batch);
    const result = await runtime.workers.run(blameTasks.blameChanges, { pairs, traced, reached });
    reached = pairs.at(-1)?.before;
    for (const [attribute, pair] of result.blamed) setBy.set(attribute, batch[pair]);
    traced = result.traced;
  }
  const writes = await loadWrites(db, [...new Set([...setBy.values()].flatMap((step) => step?.versionId ?? []))]);
  return paths.map((path, index) => {
    const step = setBy.get(index);
    const value = toShown(valueAt(instance.attributes, path) ?? null);
    const version = writes.get(step?.versionId ?? "") ?? null;
    return {
      path,
      label: pathLabel(path),
      value,
      version,
      app: formerApp(biography, step),
      key: step ? objectKey(step) : biography.key,
    };
  });
}
