/** Asks a source what it holds. */

import type { Source } from "@/lib/platform/runtime/sources";
import { type Head, isStorageError, type StoredVersion } from "@/lib/platform/storage/port/storage";
import { LOCK_SUFFIX } from "@/lib/platform/storage/s3/file-lock";
import { belongsTo, prefixesToList } from "@/lib/state/apps/naming";
import { SilenceError, whileAnswering } from "./silence";
import { type OnWholeKeys, tellingWholeKeys } from "./whole-keys";

/** Each key's entries, newest first. */
export type Histories = Map<string, StoredVersion[]>;

export const UNVERSIONED = "null";

/** Changes with every write, even of the same bytes. Whole seconds, as some stores round in one listing only. */
export function stampOf(entry: Head | StoredVersion | undefined): string | null {
  if (!entry || ("deleted" in entry && entry.deleted)) return null;
  return `${entry.etag} ${Math.floor(entry.storedAt.getTime() / 1000)}`;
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
          for await (const page of list(prefix)) pages.push(page.filter(({ key }) => belongsTo(source.settings, key)));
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

export function listHeads(source: Source, prefixes = prefixesToList(source.settings)): Promise<Head[]> {
  return collect(source, prefixes, (prefix) => whileAnswering(source.storage, source.storage.listHeads(prefix)));
}

export interface Listing {
  histories: Histories;
  /** Set when versions cannot be listed, so that only heads are known. */
  withoutHistory?: string;
}

export async function listHistories(
  source: Source,
  prefixes = prefixesToList(source.settings),
  onWholeKeys?: OnWholeKeys,
): Promise<Listing> {
  const list = (prefix: string): AsyncIterable<StoredVersion[]> => {
    const pages = whileAnswering(source.storage, source.storage.listVersions(prefix));
    return onWholeKeys ? tellingWholeKeys(pages, onWholeKeys) : pages;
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

/** The lock version that was on top when `entry` was written. */
export function lockDuring(histories: Histories, entry: StoredVersion): string | null {
  const locks = histories.get(entry.key + LOCK_SUFFIX) ?? [];
  const time = entry.storedAt.getTime();
  const index = locks.findIndex((lock) => !lock.deleted && lock.storedAt.getTime() <= time);
  const [lock, release] = [locks[index], locks[index - 1]];
  if (!lock || (release && release.storedAt.getTime() < time)) return null;
  // Without versioning, that id names whichever lock is held by the time it is read.
  return lock.versionId === UNVERSIONED ? null : lock.versionId;
}
