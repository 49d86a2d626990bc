/** Brings single keys level with the bucket, at a cost that follows what is new and not their history. */
import pLimit from "p-limit";
import type { Runtime } from "@/lib/platform/runtime/runtime";
import type { Source } from "@/lib/platform/storage/port/source";
import { type Listing, listHistoryOf, listNewestOf } from "./listing";
import { databaseNow, recordHistories } from "./record-history";

/** How many entries to list: enough for an apply, then a full page, then all. */
const DEPTHS = [16, 1000, undefined];
const KEYS_AT_ONCE = 8;

export async function listKeys(source: Source, keys: readonly string[], newest?: number): Promise<Listing> {
  const listings = await pLimit(KEYS_AT_ONCE).map(keys, (key) =>
    newest === undefined ? listHistoryOf(source, key) : listNewestOf(source, key, newest),
  );
  return joined(listings);
}

function joined(listings: Listing[]): Listing {
  const all: Required<Pick<Listing, "histories" | "cutAt">> = { histories: new Map(), cutAt: new Map() };
  for (const { histories, cutAt } of listings) {
    for (const [key, history] of histories) all.histories.set(key, history);
    for (const [key, time] of cutAt ?? []) all.cutAt.set(key, time);
  }
  return { ...all, withoutHistory: listings.find((listing) => listing.withoutHistory)?.withoutHistory };
}

/**
 * Lists further back only for the keys whose newest entries do not simply continue what is known. The listing that
 * it gives has every head.
 */
export async function recordNewest(
  runtime: Runtime,
  source: Source,
  keys: readonly string[],
  isWanted: (key: string, listing: Listing) => boolean = () => true,
): Promise<Listing> {
  const listings: Listing[] = [];
  let open = keys;
  for (const depth of DEPTHS) {
    if (open.length === 0) break;
    const listedAt = await databaseNow(runtime.db);
    const listing = await listKeys(source, open, depth);
    listings.push(listing);
    const wanted = open.filter((key) => isWanted(key, listing));
    open = (await recordHistories(runtime, source, wanted, listing, listedAt)).tooShort;
  }
  return joined(listings);
}

const ATTEMPTS = 3;

/** Only this shows that an old version has expired, so it is done again if a listing of the newest overtakes it. */
export async function recordWhole(runtime: Runtime, source: Source, keys: readonly string[]): Promise<void> {
  for (let [attempt, open] = [1, keys]; attempt <= ATTEMPTS && open.length > 0; attempt++) {
    const listedAt = await databaseNow(runtime.db);
    open = (await recordHistories(runtime, source, open, await listKeys(source, open), listedAt)).overtaken;
  }
}
