/** What judging a batch of versions needs to know of the rest of their app's history, which may be very long. */
import { and, between, desc, eq, lt } from "drizzle-orm";
import { groupBy } from "@/lib/core/lists/group-by";
import { among } from "@/lib/platform/db/columns";
import type { Queryable } from "@/lib/platform/db/database";
import { type OwnWrite, ownWrites, type Version, versionChanges, versions } from "@/lib/state/apps/tables";

export function loadVersions(db: Queryable, ids: (string | null)[]): Promise<Version[]> {
  const wanted = ids.filter((id) => id !== null);
  return db.select().from(versions).where(among(versions.id, wanted));
}

/** The version just before each of these, by id. They are oldest first. */
export async function loadPredecessors(db: Queryable, batch: Version[]): Promise<Map<string, Version | undefined>> {
  const [first, last] = [batch[0], batch.at(-1)];
  if (!first || !last) return new Map();
  const newestFirst = (where: ReturnType<typeof and>, limit: number): Promise<Version[]> =>
    db
      .select()
      .from(versions)
      .where(and(eq(versions.appId, first.appId), where))
      .orderBy(desc(versions.position))
      .limit(limit);
  const span = last.position - first.position + 1;
  const within = await newestFirst(between(versions.position, first.position, last.position), span);
  const stretch = [...within, ...(await newestFirst(lt(versions.position, first.position), 1))];
  return new Map(within.map(({ id }, at) => [id, stretch[at + 1]]));
}

/** An own write accounts for one version, the nearest in time: the same bytes put back later are someone else's doing. */
export async function loadOwnWrites(db: Queryable, appId: string, batch: Version[]): Promise<Map<string, OwnWrite>> {
  const digestsOf = (rows: { contentDigest: string | null }[]): string[] =>
    rows.flatMap((row) => row.contentDigest ?? []);
  const rows = await db
    .select()
    .from(ownWrites)
    .where(and(eq(ownWrites.appId, appId), among(ownWrites.contentDigest, digestsOf(batch))));
  if (rows.length === 0) return new Map();
  const copies = await db
    .select()
    .from(versions)
    .where(and(eq(versions.appId, appId), among(versions.contentDigest, digestsOf(rows))));
  const byDigest = groupBy(copies, ({ contentDigest }) => contentDigest ?? undefined);
  return new Map(
    rows.flatMap((row) => {
      const distance = ({ storedAt }: Version): number => Math.abs(storedAt.getTime() - row.at.getTime());
      const [nearest] = (byDigest.get(row.contentDigest) ?? []).sort((a, b) => distance(a) - distance(b));
      return nearest ? [[nearest.id, row]] : [];
    }),
  );
}

/** The ids of those versions in which any instance changed at all. */
export async function loadEdited(db: Queryable, batch: Version[]): Promise<Set<string>> {
  const ids = batch.map(({ id }) => id);
  const rows = await db
    .selectDistinct({ id: versionChanges.versionId })
    .from(versionChanges)
    .where(among(versionChanges.versionId, ids));
  return new Set(rows.map(({ id }) => id));
}
