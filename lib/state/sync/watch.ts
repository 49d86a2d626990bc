/**
 * Listing a bucket full of other things takes longer than a poll. Beside that listing, this polls only the parts that
 * hold apps. It merely points to keys: their own listings decide, and the next pass finds whatever it misses.
 */
import { eq } from "drizzle-orm";
import pLimit from "p-limit";
import { type Runtime, shared } from "@/lib/platform/runtime/runtime";
import type { Source } from "@/lib/platform/storage/port/source";
import { type Head, isStorageError, stampOf } from "@/lib/platform/storage/port/storage";
import { apps } from "@/lib/state/apps/tables";
import { listHeads } from "./listing";
import { narrowPrefixes } from "./narrow-prefixes";
import { recordNewest } from "./record-key";

declare module "@/lib/platform/runtime/runtime" {
  interface Memory {
    /** By source. */
    watchedPrefixes: Map<string, string[]>;
  }
}

/** With fewer other objects, a pass is quick enough. */
const CROWDED = 3000;
const MOST_PREFIXES = 50;
/** More are cheaper to take from one listing of every version. */
const MOST_KEYS = 200;

/** The stamp of each app's head, by key. */
export type Stamps = Map<string, string | null>;

export async function loadStamps({ db }: Runtime, source: Source): Promise<Stamps> {
  const rows = await db.select({ key: apps.key, stamp: apps.headStamp }).from(apps).where(eq(apps.sourceId, source.id));
  return new Map(rows.map(({ key, stamp }) => [key, stamp]));
}

/** Known apps whose head differs, and new keys that are states by their name. */
export function changedApps(source: Source, known: Stamps, heads: readonly Head[]): string[] {
  const live = new Map(
    heads.filter(({ key }) => known.has(key) || source.keys.isState(key) === "yes").map((head) => [head.key, head]),
  );
  return [
    ...[...known].filter(([key, stamp]) => stamp !== stampOf(live.get(key))).map(([key]) => key),
    ...[...live.keys()].filter((key) => !known.has(key)),
  ];
}

export function recordChanged(
  runtime: Runtime,
  source: Source,
  known: Stamps,
  keys: string[],
): ReturnType<typeof recordNewest> {
  return recordNewest(runtime, source, keys, (key, { histories }) => known.has(key) || histories.has(key));
}

/** From a listing of the whole source. */
export function chooseWatched(runtime: Runtime, source: Source, known: Stamps, heads: readonly Head[]): void {
  const watched = shared(runtime, "watchedPrefixes", () => new Map<string, string[]>());
  watched.delete(source.id);
  if (heads.length - known.size < CROWDED) return;
  const [wanted, others]: [string[], string[]] = [[...known.keys()], []];
  for (const { key } of heads) if (!known.has(key)) (source.keys.isState(key) === "yes" ? wanted : others).push(key);
  const prefixes = source.keys.prefixes.flatMap((prefix) => {
    const within = (key: string): boolean => key.startsWith(prefix);
    return narrowPrefixes(prefix, wanted.filter(within), others.filter(within));
  });
  if (others.length >= CROWDED && prefixes.length <= MOST_PREFIXES) watched.set(source.id, prefixes);
}

export async function watchApps(runtime: Runtime, source: Source): Promise<void> {
  const prefixes = runtime.memory.watchedPrefixes?.get(source.id);
  if (!prefixes?.length) return;
  await runtime.leases.ifFree(`watch ${source.id}`, async () => {
    const stamps = [...(await loadStamps(runtime, source))];
    const known = new Map(stamps.filter(([key]) => prefixes.some((prefix) => key.startsWith(prefix))));
    try {
      const heads = await pLimit(8).map(prefixes, (prefix) => listHeads(source, [prefix]));
      const changed = changedApps(source, known, heads.flat());
      if (changed.length === 0 || changed.length > MOST_KEYS) return;
      await recordChanged(runtime, source, known, changed);
      runtime.jobs.wake("index");
    } catch (error) {
      // The pass meets the same fault, and reports it.
      if (!isStorageError(error)) throw error;
    }
  });
}
