/** Recognises an old version that `state push` stored again. It gets a new serial, so its bytes do not tell. */
import { and, eq } from "drizzle-orm";
import { among } from "@/lib/platform/db/columns";
import type { Queryable } from "@/lib/platform/db/database";
import { type Version, versionContents } from "@/lib/state/apps/tables";

/**
 * An apply may end with the same resources as an old version too. The lock says which it was. Failing that, an apply's
 * serial counts on from the version before it, and a forced push's from the version that it restores.
 */
function mayRestore(version: Version, old: Version): boolean {
  if (old.lineage !== version.lineage || old.resources !== version.resources) return false;
  if (version.writer) return version.writer.operation === "state-push";
  return version.serial !== null && old.serial !== null && [0, 1].includes(version.serial - old.serial);
}

/** The id of the version whose resources this one brings back, if any. `older` is newest first. */
export async function pushedBackFrom(db: Queryable, version: Version, older: Version[]): Promise<string | undefined> {
  const candidates = older.slice(1).flatMap((old) => (mayRestore(version, old) ? [old.id] : []));
  if (candidates.length === 0) return undefined;
  const { versionId, manifest } = versionContents;
  const own = db.select({ manifest }).from(versionContents).where(eq(versionId, version.id));
  const alike = await db
    .select({ id: versionId })
    .from(versionContents)
    .where(and(among(versionId, candidates), eq(manifest, own)));
  return candidates.find((candidate) => alike.some(({ id }) => id === candidate));
}
