/** What an uploaded plan needs, worked out before its transaction and stored in it. */
import { and, eq } from "drizzle-orm";
import { remoteDigests } from "@/lib/core/secrets/remote-outputs";
import type { RemoteRead } from "@/lib/core/secrets/remote-reads";
import { among } from "@/lib/platform/db/columns";
import type { Transaction } from "@/lib/platform/db/database";
import { type Runtime, sourceOf } from "@/lib/platform/runtime/runtime";
import { parseInstance } from "@/lib/state/apps/instance-rows";
import { type App, apps, instances } from "@/lib/state/apps/tables";
import { loadContents } from "@/lib/state/apps/version-store";
import { REMOTE_STATE } from "@/lib/state/masking/remote-outputs";
import { refreshApp } from "@/lib/state/sync/refresh";
import { recordUnit, unitId } from "./graph";
import { producersOf } from "./producers";
import { addedDependencies, type PlanRead, planReads, terragruntUnits } from "./tables";
import { type Target, targetOf } from "./target";

export interface Needs {
  reads: Omit<PlanRead, "planId">[];
  /** By `unitId`. */
  unit?: { id: string; needs: string[] };
}

export function unitOf(repositoryKey: string, given: { unit?: string; unitNeeds?: string }): Needs["unit"] {
  if (given.unit === undefined) return undefined;
  const paths = given.unitNeeds?.split(/\r?\n/).filter(Boolean) ?? [];
  return {
    id: unitId(repositoryKey, given.unit),
    needs: [...new Set(paths.map((path) => unitId(repositoryKey, path)))],
  };
}

export async function remoteStateReads(
  runtime: Runtime,
  app: App,
  remoteReads: readonly RemoteRead<Target>[],
): Promise<Needs["reads"]> {
  if (remoteReads.length === 0) return [];
  const held = remoteReads.map(({ target, outputs }) => ({ target, digests: outputs.map(({ digest }) => digest) }));
  const producers = await producersOf(runtime, held);
  const reads = new Map<string, Needs["reads"][number]>();
  for (const [index, { outputs }] of remoteReads.entries()) {
    const upstreamId = producers[index]?.app.id;
    // Several data sources of one plan may read the same state.
    if (!upstreamId || upstreamId === app.id || reads.get(upstreamId)?.outputs?.length) continue;
    reads.set(upstreamId, { upstreamId, origin: "remote-state", versionId: null, outputs });
  }
  return [...reads.values()];
}

/**
 * The apps that its state reads and its plan does not. A stack is most often destroyed by emptying its configuration,
 * and the plan then says nothing of what its resources were built on.
 */
export async function formerReads(
  runtime: Runtime,
  app: App,
  headId: string | undefined,
  kept: Needs["reads"],
): Promise<Needs["reads"]> {
  const { db } = runtime;
  const everHeld = await db
    .select({ id: instances.id, body: instances.body })
    .from(instances)
    .where(and(eq(instances.appId, app.id), eq(instances.type, REMOTE_STATE)));
  if (!headId || everHeld.length === 0) return [];
  const inHead = new Set((await loadContents(db, [headId])).get(headId)?.ids);
  const held = everHeld
    .filter(({ id }) => inHead.has(id))
    .map(({ body }) => parseInstance(body).attributes)
    .map((attributes) => ({ target: targetOf(attributes), digests: remoteDigests(attributes) }));
  const read = new Set((await producersOf(runtime, held)).flatMap((producer) => producer?.app.id ?? []));
  return [...read]
    .filter((id) => id !== app.id && !kept.some(({ upstreamId }) => upstreamId === id))
    .map((upstreamId) => ({ upstreamId, origin: "former", versionId: null, outputs: [] }));
}

/** Reads from the bucket every app that the plan needs, since sync may be a pass behind what the plan read. */
export async function refreshNeeded(runtime: Runtime, app: App, { reads, unit }: Needs): Promise<void> {
  const { db } = runtime;
  const [units, added] = [terragruntUnits, addedDependencies];
  const declared = await db
    .select({ id: units.appId })
    .from(units)
    .where(among(units.id, unit?.needs ?? []))
    .union(db.select({ id: added.upstreamId }).from(added).where(eq(added.appId, app.id)));
  await refreshApps(runtime, [...reads.map(({ upstreamId }) => upstreamId), ...declared.map(({ id }) => id)]);
}

export async function refreshApps(runtime: Runtime, ids: readonly string[]): Promise<void> {
  const found = ids.length > 0 ? await runtime.db.select().from(apps).where(among(apps.id, ids)) : [];
  for (const app of found.filter(({ sourceId }) => runtime.sources.some(({ id }) => id === sourceId)))
    await refreshApp(runtime, sourceOf(runtime, app), app.key);
}

/** In place of those of the plan's revision before. */
export async function storeNeeds(tx: Transaction, app: App, planId: string, { reads, unit }: Needs): Promise<void> {
  await tx.delete(planReads).where(eq(planReads.planId, planId));
  if (reads.length > 0) await tx.insert(planReads).values(reads.map((read) => ({ ...read, planId })));
  if (unit) await recordUnit(tx, app, unit.id, unit.needs);
}
