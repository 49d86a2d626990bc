/** Notices that a version has been archived, or restored. Neither shows as a change in a listing. */
import { and, eq, or, sql } from "drizzle-orm";
import pLimit from "p-limit";
import { among } from "@/lib/platform/db/columns";
import { type Runtime, shared, sourceOf } from "@/lib/platform/runtime/runtime";
import type { Source } from "@/lib/platform/storage/port/source";
import { isStorageError } from "@/lib/platform/storage/port/storage";
import { type App, apps, type Version, versions, Work } from "@/lib/state/apps/tables";
import { findVersion } from "@/lib/state/apps/version-store";
import { downloadVersion } from "./download";
import type { Histories } from "./listing";
import { recordWhole } from "./record-key";

declare module "@/lib/platform/runtime/runtime" {
  interface Memory {
    /** By source. */
    lookedAtArchived: Map<string, number>;
  }
}

const PAUSE_MS = 60 * 60 * 1000;
const LOOKS_PER_PASS = 500;
const LOOKS_AT_ONCE = 8;

/**
 * Asks for one byte, and gives the version as it then stands. One that was indexed keeps its content either way, and
 * one that was not is pending again once it can be read. Any other fault changes nothing.
 */
export async function lookAgain(runtime: Runtime, app: App, version: Version): Promise<Version> {
  let problem: string | null = null;
  try {
    const source = sourceOf(runtime, app);
    if (!(await downloadVersion(source, app, version, 1))) {
      // Only a listing may say that it has expired.
      await recordWhole(runtime, source, [app.key]);
      return (await findVersion(runtime.db, app.id, version.id)) ?? version;
    }
  } catch (error) {
    if (!isStorageError(error)) throw error;
    if (error.fault !== "archived") return version;
    problem = error.message;
  }
  if (problem === version.problem) return version;
  const isRestored = problem === null && version.status === "archived";
  return runtime.db.transaction(async (tx) => {
    await tx
      .update(apps)
      .set({ updatedAt: sql`now()`, ...(isRestored && { work: Work.head }) })
      .where(eq(apps.id, app.id));
    const [changed] = await tx
      .update(versions)
      .set({ problem, problemCode: problem === null ? null : "archived", ...(isRestored && { status: "pending" }) })
      .where(and(eq(versions.id, version.id), eq(versions.status, version.status)))
      .returning();
    return changed ?? version;
  });
}

/** True once an hour, and for a pass that someone `asked` for. */
export function isTimeForArchived(runtime: Runtime, source: Source, asked: boolean): boolean {
  const looked = shared(runtime, "lookedAtArchived", () => new Map());
  const isDue = Date.now() - (looked.get(source.id) ?? 0) > PAUSE_MS;
  if (isDue) looked.set(source.id, Date.now());
  return isDue || asked;
}

/** Those known to be archived, and those that `histories` list as cold. Of very many, each pass takes a sample. */
export async function lookAtArchived(runtime: Runtime, source: Source, histories: Histories): Promise<void> {
  const cold = [...histories.values()].flat().flatMap(({ cold, versionId }) => (cold ? [versionId] : []));
  const isKnown = eq(versions.problemCode, "archived");
  const isListedCold = and(eq(versions.status, "indexed"), among(versions.storageVersionId, cold));
  const candidates = await runtime.db
    .select({ app: apps, version: versions })
    .from(versions)
    .innerJoin(apps, eq(apps.id, versions.appId))
    .where(and(eq(apps.sourceId, source.id), eq(versions.gone, false), or(isKnown, isListedCold)))
    .orderBy(sql`${versions.problemCode} is not null`, sql`random()`)
    .limit(LOOKS_PER_PASS);
  await pLimit(LOOKS_AT_ONCE).map(candidates, ({ app, version }) => {
    runtime.stopping.throwIfAborted();
    return lookAgain(runtime, app, version);
  });
}
