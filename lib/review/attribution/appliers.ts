/** A lock names only what its client reported. The gate knows who ran the apply. */
import { eq } from "drizzle-orm";
import { among } from "@/lib/platform/db/columns";
import type { Queryable } from "@/lib/platform/db/database";
import { applies } from "@/lib/review/gate/tables";
import type { HistoryEntry } from "@/lib/state/browse/versions";
import { versionReviews } from "./tables";

export async function withAppliers(db: Queryable, entries: HistoryEntry[]): Promise<HistoryEntry[]> {
  const ids = entries.map(({ version }) => version.id);
  const rows = await db
    .select({ versionId: versionReviews.versionId, actor: applies.actor })
    .from(versionReviews)
    .innerJoin(applies, eq(applies.id, versionReviews.applyId))
    .where(among(versionReviews.versionId, ids));
  const appliers = new Map(rows.map(({ versionId, actor }) => [versionId, actor.displayName]));
  return entries.map((entry) => ({ ...entry, applier: appliers.get(entry.version.id) }));
}
