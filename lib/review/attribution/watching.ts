import { eq } from "drizzle-orm";
import type { Queryable } from "@/lib/platform/db/database";
import { watchedSources } from "./tables";

/** The first call for a source starts the clock. */
export async function watchedSince(db: Queryable, sourceId: string): Promise<Date> {
  const [known] = await db.select().from(watchedSources).where(eq(watchedSources.sourceId, sourceId));
  if (known) return known.since;
  await db.insert(watchedSources).values({ sourceId }).onConflictDoNothing();
  return watchedSince(db, sourceId);
}
