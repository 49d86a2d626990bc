/** One pass over a source's listing. A failed listing marks no known version as gone. */

import { eq, sql } from "drizzle-orm";
import type { Runtime } from "@/lib/platform/runtime/runtime";
import type { Source } from "@/lib/platform/storage/port/source";
import { type Head, isStorageError } from "@/lib/platform/storage/port/storage";
import { isTimeForArchived, lookAtArchived } from "./archived";
import { ignoredIn } from "./ignored";
import { type Histories, type Listing, listHeads, listHistories, liveHeads } from "./listing";
import { databaseNow, recordHistories } from "./record-history";
import { recordNewest, recordWhole } from "./record-key";
import { recordLocks } from "./record-locks";
import { type SourceRow, sources } from "./tables";
import { findUnusualStates } from "./unusual-keys";
import { versioningOf } from "./versioning";
import { changedApps, chooseWatched, loadStamps, recordChanged, type Stamps } from "./watch";

/** Only a listing of every version shows expiry, and keys that came and went between two passes. */
const RECONCILE_MS = 60 * 60 * 1000;
const PAGE = 1000;
/** A page of a thousand versions takes about as long as this many single keys. */
const KEYS_PER_PAGE = 20;
const LONGEST_SEARCH_MS = 5000;

export const UNRECORDED = "Its listing could not be recorded, and will be tried again. The server's log has the cause.";

interface Pass {
  runtime: Runtime;
  source: Source;
  row: SourceRow;
  known: Stamps;
  listedAt: Date;
}

interface Listed {
  heads: Head[];
  listing: Listing;
  /** It has every version of every key. */
  full: boolean;
}

const ANOTHER_PASS = { passesRequested: sql`${sources.passesRequested} + 1` };

/** Catching up can take long, and meanwhile sync is neither failing nor idle. */
async function noteBucketIsBack({ runtime, source, row }: Pass): Promise<void> {
  if (!row.problem || row.problem === UNRECORDED) return;
  await runtime.db
    .update(sources)
    .set({ problem: null, ...ANOTHER_PASS })
    .where(eq(sources.id, source.id));
}

/** Undefined if so many have changed that listing every version is cheaper. */
async function recordByHeads(pass: Pass): Promise<Listed | undefined> {
  const { runtime, source, row, known } = pass;
  const heads = await listHeads(source);
  const changed = changedApps(source, known, heads);
  if (changed.length > ((row.listedEntries ?? 0) / PAGE) * KEYS_PER_PAGE) return undefined;
  const listing = await recordChanged(runtime, source, known, changed);
  await noteBucketIsBack(pass);
  return { heads, listing, full: false };
}

async function recordEveryVersion(pass: Pass): Promise<Listed> {
  const { runtime, source, known, listedAt } = pass;
  const recordedEarly = new Set<string>();
  const isNewApp = (key: string): boolean =>
    !known.has(key) && !recordedEarly.has(key) && source.keys.isState(key) === "yes" && source.keys.includes(key);
  async function recordNewApps(keys: string[], histories: Histories): Promise<void> {
    const added = keys.filter(isNewApp);
    await recordHistories(runtime, source, added, { histories }, listedAt);
    for (const key of added) recordedEarly.add(key);
    if (added.length > 0) runtime.jobs.wake("index");
  }
  const listing = await listHistories(source, undefined, recordNewApps);
  await noteBucketIsBack(pass);
  const keys = [...known.keys(), ...[...listing.histories.keys()].filter(isNewApp)];
  const { overtaken } = await recordHistories(runtime, source, keys, listing, listedAt);
  await recordWhole(runtime, source, overtaken);
  return { heads: liveHeads(listing.histories), listing, full: true };
}

/** Gives warnings. */
async function recordAllLocks({ runtime, source }: Pass, heads: Head[], asked: boolean): Promise<string[]> {
  const warnings: string[] = [];
  for (const census of source.locks.census(heads, asked)) {
    await recordLocks(runtime, source, census).catch((error: unknown) => {
      if (!isStorageError(error)) throw error;
      warnings.push(`Locks may be out of date. ${error.message}`);
    });
  }
  return warnings;
}

async function describeBucket(source: Source, { histories, withoutHistory }: Listing): Promise<Partial<SourceRow>> {
  const entries = [...histories.values()].flat();
  const found = await versioningOf(source.storage, withoutHistory ? [] : entries);
  // The warning says so already, and there is nothing to turn on.
  const versioning = found === "unsupported" ? "unknown" : found;
  return { versioning, listedEntries: entries.reduce((sum, { folded = 1 }) => sum + folded, 0) };
}

export async function discover(runtime: Runtime, source: Source, row: SourceRow): Promise<Partial<SourceRow>> {
  const { db, settings } = runtime;
  const began = Date.now();
  const listedAt = await databaseNow(db);
  const known = await loadStamps(runtime, source);
  const pass = { runtime, source, row, known, listedAt };
  const reconcile = row.fullRequested || listedAt.getTime() - (row.reconciledAt?.getTime() ?? 0) > RECONCILE_MS;
  const asked = row.passesRequested > row.passesDone;
  const looksAgain = isTimeForArchived(runtime, source, asked);
  const scheduled = reconcile || (looksAgain && !asked);

  // While every version fits on one page, listing them all costs no more than listing the heads.
  const byHeads = scheduled || (row.listedEntries ?? 0) < PAGE ? undefined : await recordByHeads(pass);
  const { heads, listing, full } = byHeads ?? (await recordEveryVersion(pass));
  const { histories, withoutHistory } = listing;
  runtime.jobs.wake("index");
  chooseWatched(runtime, source, known, heads);
  const lockWarnings = await recordAllLocks(pass, heads, asked);

  // Last, so that a bucket full of other things delays nothing else.
  const ignored = await ignoredIn(runtime, source, row.fullRequested);
  const search = await findUnusualStates({
    ...{ source, known, heads, ignored, looksAgain },
    histories: full ? histories : undefined,
    hourly: scheduled && row.reconciledAt !== null,
    // As long as the listing took, if that was longer, so that a search is not mostly listings.
    deadline: Date.now() + Math.max(Math.min(LONGEST_SEARCH_MS, settings.pollSeconds * 500), Date.now() - began),
    async onStates(keys) {
      await (full ? recordHistories(runtime, source, keys, listing, listedAt) : recordNewest(runtime, source, keys));
      runtime.jobs.wake("index");
    },
  });
  if (search.unfinished) {
    runtime.jobs.wake(`discover ${source.id}`);
    await db
      .update(sources)
      .set({ ...ANOTHER_PASS, ...(scheduled && { fullRequested: true }) })
      .where(eq(sources.id, source.id));
  }
  if (looksAgain) await lookAtArchived(runtime, source, histories);

  const onlyHeads = withoutHistory && `Only the current state of each app can be read. ${withoutHistory}`;
  const warning = [onlyHeads, ...lockWarnings, ...search.warnings].filter(Boolean).join(" ") || null;
  if (!full) return { listedAt, warning };
  await ignored.keepOnly((key) => histories.has(key));
  return { listedAt, warning, reconciledAt: listedAt, ...(await describeBucket(source, listing)) };
}
