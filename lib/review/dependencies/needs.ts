/** What an uploaded plan needs, worked out before its transaction and stored in it. */
import { eq } from "drizzle-orm";
import type { RemoteRead } from "@/lib/core/secrets/remote-reads";
import { among } from "@/lib/platform/db/columns";
import type { Transaction } from "@/lib/platform/db/database";
import { type Runtime, sourceOf } from "@/lib/platform/runtime/runtime";
import { type App, apps } from "@/lib/state/apps/tables";
import { refreshApp } from "@/lib/state/sync/refresh";
import { recordUnit, unitId } from "./graph";
import { producersOf } from "./producers";
import { addedDependencies, type PlanRead, planReads, terragruntUnits } from "./tables";
import type { Target } from "./target";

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
