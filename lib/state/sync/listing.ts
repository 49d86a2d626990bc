/** Asks a source what it holds. */

import { compareKeys } from "@/lib/platform/storage/port/key-order";
import type { Source } from "@/lib/platform/storage/port/source";
import { type Head, isStorageError, type StoredVersion, UNVERSIONED } from "@/lib/platform/storage/port/storage";
import { SilenceError, whileAnswering } from "./silence";
import { type OnWholeKeys, tellingWholeKeys } from "./whole-keys";

/** Each key's entries, newest first. */
export type Histories = Map<string, StoredVersion[]>;

export function liveHeads(histories: Histories): Head[] {
  return [...histories.values()].flatMap(([top]) => (top && !top.deleted ? [top] : []));
}

const ATTEMPTS = 4;

/** A long listing meets more faults than one request's own retries allow for. */
export async function patiently<T>(call: () => Promise<T>): Promise<T> {
  for (let attempt = 1; ; attempt++) {
    try {
      return await call();
    } catch (error) {
      if (attempt === ATTEMPTS || error instanceof SilenceError || !isStorageError(error, "unavailable")) throw error;
    }
  }
}

async function collect<T extends { key: string }>(
  source: Source,
  prefixes: string[],
  list: (prefix: string) => AsyncIterable<T[]>,
): Promise<T[]> {
  const found: T[][] = [];
  for (const [index, prefix] of prefixes.entries()) {
    try {
      found.push(
        await patiently(async () => {
          const pages: T[][] = [];
          for await (const page of list(prefix)) pages.push(page.filter(({ key }) => source.keys.includes(key)));
          return pages.flat();
        }),
      );
    } catch (error) {
      // A key limited to the source's prefix may not list the workspaces outside it, and then cannot have written any.
      if (index === 0 || !isStorageError(error, "forbidden")) throw error;
    }
  }
  return found.flat();
}

export function listHeads(source: Source, prefixes = source.keys.prefixes): Promise<Head[]> {
  return collect(source, prefixes, (prefix) => whileAnswering(source.storage, source.storage.listHeads(prefix)));
}

export interface Listing {
  histories: Histories;
  /** Set when versions cannot be listed, so that only heads are known. */
  withoutHistory?: string;
  /** The keys that may have older entries than those given, each with the time after which its locks are all there. */
  cutAt?: Map<string, number>;
}

export async function listHistories(
  source: Source,
  prefixes = source.keys.prefixes,
  onWholeKeys?: OnWholeKeys,
): Promise<Listing> {
  const list = (prefix: string): AsyncIterable<StoredVersion[]> => {
    const pages = whileAnswering(source.storage, source.storage.listVersions(prefix));
    return onWholeKeys ? tellingWholeKeys(source.keys, pages, onWholeKeys) : pages;
  };
  try {
    const histories: Histories = new Map();
    for (const entry of await collect(source, prefixes, list)) {
      const history = histories.get(entry.key);
      if (history) history.push(entry);
      else histories.set(entry.key, [entry]);
    }
    return { histories };
  } catch (error) {
    if (!isStorageError(error, "forbidden") && !isStorageError(error, "unsupported")) throw error;
    const heads = await listHeads(source, prefixes);
    return {
      histories: new Map(heads.map((head) => [head.key, [{ ...head, versionId: UNVERSIONED, deleted: false }]])),
      withoutHistory: error.message,
    };
  }
}

/** One key's history, with whatever its backend keeps beside it. */
export async function listHistoryOf(source: Source, key: string): Promise<Listing> {
  const { prefix, last } = source.keys.rangeOf(key);
  const listing = await listHistories(source, [prefix]);
  const isLock = (other: string): boolean => source.keys.isState(other) === "no" && compareKeys(other, last) <= 0;
  const own = [...listing.histories].filter(([other]) => other === key || isLock(other));
  return { ...listing, histories: new Map(own) };
}

/** A key sorts before all others that start with it. */
async function newestEntries({ storage }: Source, key: string, count: number): Promise<StoredVersion[]> {
  const entries: StoredVersion[] = [];
  for await (const page of whileAnswering(storage, storage.listVersions(key, count))) {
    entries.push(...page.filter((entry) => entry.key === key));
    if (entries.length >= count || page.some((entry) => compareKeys(entry.key, key) > 0)) break;
  }
  return entries;
}

/** About `count` of the newest entries of a key and of its lock, or all of them where a store cannot give so few. */
export async function listNewestOf(source: Source, key: string, count: number): Promise<Listing> {
  if (!source.storage.listsNewestFirst || !source.keys.includes(key)) return listHistoryOf(source, key);
  const lockKey = source.keys.rangeOf(key).last;
  try {
    // In this order, so that the lock of each listed write is seen.
    const states = await patiently(() => newestEntries(source, key, count));
    const locks = await patiently(() => newestEntries(source, lockKey, count));
    const histories: Histories = new Map();
    if (states.length > 0) histories.set(key, states);
    if (locks.length > 0) histories.set(lockKey, locks);
    if (states.length < count && locks.length < count) return { histories };
    const locksSince = locks.length < count ? undefined : locks.at(-1)?.storedAt.getTime();
    return { histories, cutAt: new Map([[key, locksSince ?? Number.NEGATIVE_INFINITY]]) };
  } catch (error) {
    if (!isStorageError(error, "forbidden") && !isStorageError(error, "unsupported")) throw error;
    return listHistoryOf(source, key);
  }
}
