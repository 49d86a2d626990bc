/** Asks a source what it holds. */

import type { Source } from "@/lib/platform/storage/port/source";
import { type Head, isStorageError, type StoredVersion, UNVERSIONED } from "@/lib/platform/storage/port/storage";
import { SilenceError, whileAnswering } from "./silence";
import { type OnWholeKeys, tellingWholeKeys } from "./whole-keys";

/** Each key's entries, newest first. */
export type Histories = Map<string, StoredVersion[]>;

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
export function listHistoryOf(source: Source, key: string): Promise<Listing> {
  return listHistories(source, [source.keys.rangeOf(key).prefix]);
}
