/** Reading a row for each of thousands of apps is most of a page's time, so it is done only when one has changed. */
import { sql } from "drizzle-orm";
import { LRUCache } from "lru-cache";
import { query, read } from "@/lib/platform/db/reads";
import type { Context } from "@/lib/platform/runtime/context";
import { visibleApps } from "./service";
import { apps } from "./tables";

/** An aggregate that names a set of apps as they now are. Their latest time would miss a slow transaction's update. */
export const fingerprintOfApps = sql<string | null>`sum(hashtextextended(${apps.id}, 0)
  # hashfloat8extended(date_part('epoch', ${apps.updatedAt}), 0))`;

export async function fingerprintOfVisibleApps(context: Context): Promise<string> {
  // As a JSON number it would lose digits.
  const sum = sql<string | null>`${fingerprintOfApps}::text`;
  const [row] = await read(context.runtime.db, query.select({ sum }).from(apps).where(visibleApps(context)));
  return String(row?.sum);
}

/** The last few results of one read, by fingerprint. */
export type Kept<T extends object> = LRUCache<string, T>;

export function nothingKept<T extends object>(): Kept<T> {
  return new LRUCache<string, T>({ max: 8, ttl: 60_000 });
}

/** `load` must depend on nothing but what the fingerprint names. Readers share the result, so never change it. */
export async function whileUnchanged<T extends object>(
  kept: Kept<T>,
  fingerprint: string,
  load: () => Promise<T>,
): Promise<T> {
  const known = kept.get(fingerprint);
  if (known) return known;
  const value = await load();
  kept.set(fingerprint, value);
  return value;
}
