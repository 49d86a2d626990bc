/** What a plan may have read from the apps that it needs, and whether that still holds. */
import { and, desc, eq, lt } from "drizzle-orm";
import type { ReadOutput } from "@/lib/core/secrets/remote-reads";
import type { Queryable } from "@/lib/platform/db/database";
import { type App, type Version, versions } from "@/lib/state/apps/tables";
import { findVersion, loadContents } from "@/lib/state/apps/version-store";
import type { PlanRead } from "./tables";

/** A plan's time is cut to whole seconds. */
const ROUNDING_MS = 1000;

/** Null if they cannot be known. */
export async function outputsOf(db: Queryable, version: Version | undefined): Promise<ReadOutput[] | null> {
  if (!version || version.status === "deleted" || version.status === "empty") return [];
  const contents = (await loadContents(db, [version.id])).get(version.id);
  return contents?.outputs.map(({ name, digest }) => ({ name, digest })) ?? null;
}

/** For a plan that does not say what it read: the app as it stood when the plan was made. */
export async function appAsOf(
  db: Queryable,
  appId: string,
  plannedAt: Date,
): Promise<Pick<PlanRead, "versionId" | "outputs">> {
  const [version] = await db
    .select()
    .from(versions)
    .where(and(eq(versions.appId, appId), lt(versions.storedAt, new Date(plannedAt.getTime() + ROUNDING_MS))))
    .orderBy(desc(versions.position))
    .limit(1);
  return { versionId: version?.id ?? null, outputs: await outputsOf(db, version) };
}

/** `terraform_remote_state` cannot have read an output that was not there. Terragrunt can: it has mocks. */
export function seesNewOutputs({ origin }: Pick<PlanRead, "origin">): boolean {
  return origin === "terragrunt" || origin === "admin";
}

function differing(read: PlanRead, then: readonly ReadOutput[], now: readonly ReadOutput[]): string[] {
  const current = new Map(now.map(({ name, digest }) => [name, digest]));
  const known = new Set(then.map(({ name }) => name));
  const changed = then.filter(({ name, digest, isDefault }) =>
    current.has(name) ? current.get(name) !== digest : !isDefault,
  );
  const added = seesNewOutputs(read) ? now.filter(({ name }) => !known.has(name)) : [];
  return [...changed, ...added].map(({ name }) => name).sort();
}

/** The runner's clock and the bucket's are not the same. */
const CLOCK_SLACK_MS = 600_000;

/** The outputs that have changed since, or an empty list if the app has changed unreadably. Null if the read holds. */
export async function changedSince(
  db: Queryable,
  read: PlanRead,
  upstream: App,
  plannedAt: Date,
): Promise<string[] | null> {
  if (read.versionId !== null && read.versionId === upstream.headId) return null;
  const head = await findVersion(db, upstream.id, upstream.headId);
  if (head?.status === "pending") return null;
  // A state that is older than the plan, yet differs from what it read, is not the one that it read.
  if (read.origin === "remote-state" && head && head.storedAt.getTime() < plannedAt.getTime() - CLOCK_SLACK_MS)
    return null;
  const now = await outputsOf(db, head);
  if (!now || !read.outputs) return read.outputs?.length === 0 && !seesNewOutputs(read) ? null : [];
  const names = differing(read, read.outputs, now);
  return names.length > 0 ? names : null;
}
