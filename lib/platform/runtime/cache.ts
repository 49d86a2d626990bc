import { LRUCache } from "lru-cache";
import { type Runtime, shared } from "./runtime";

declare module "./runtime" {
  interface Memory {
    cache: LRUCache<string, Entry>;
  }
}

/** Counted as JSON text; the parsed objects take a few times as much. */
const CACHE_CHARACTERS = 64_000_000;

interface Entry {
  value: Promise<unknown>;
}

/**
 * Keeps large derived values, such as diffs, for a minute, and makes each once however many ask at the same time.
 * The key must name everything that the value depends on, the app's `scrubsDone` included. Authorise first.
 */
export function cached<T>(runtime: Runtime, key: string, make: () => Promise<{ value: T; size: number }>): Promise<T> {
  const cache = shared(
    runtime,
    "cache",
    () =>
      new LRUCache<string, Entry>({
        max: 200,
        maxSize: CACHE_CHARACTERS,
        ttl: 60_000,
        updateAgeOnGet: true,
        ttlAutopurge: true,
      }),
  );
  const known = cache.get(key);
  if (known) return known.value as Promise<T>;
  const value: Promise<T> = make().then(
    (made) => {
      // Even a value too large for the cache is kept, alone: its page is about to ask for it again.
      cache.set(key, { value }, { size: Math.max(1, Math.min(made.size, CACHE_CHARACTERS)) });
      return made.value;
    },
    (error: unknown) => {
      cache.delete(key);
      throw error;
    },
  );
  cache.set(key, { value }, { size: 1 });
  return value;
}
