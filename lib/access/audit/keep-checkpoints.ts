/** Moves the checkpoints forward. One that the log no longer continues is first recorded in the log as a loss. */
import { existsSync } from "node:fs";
import { eq } from "drizzle-orm";
import { describeError } from "@/lib/platform/process/errors";
import { systemContext } from "@/lib/platform/runtime/context";
import { type Runtime, shared } from "@/lib/platform/runtime/runtime";
import { follows } from "./chain";
import { type Checkpoint, checkpointOf, isGenuine, LOSS, logId, parseCheckpoint, RESTORE } from "./checkpoint";
import { bucketPlaces, folderPlace, type Place } from "./places";
import { recordAudit, waitForRecording } from "./record";
import { sign } from "./signature";
import { auditEntries } from "./tables";
import { entriesAfter, newestEntry } from "./walk";

const LOG_EVERY_MS = 10_000;

interface Kept {
  log?: string;
  newest?: Checkpoint;
  logged?: { hash: string; time: number };
  /** By place: the hash that it holds. */
  written: Map<string, string>;
  /** The places that did not take the last one. */
  refusing: Set<string>;
  /** The hashes of checkpoints whose loss is recorded. */
  lost: Set<string>;
  /** No bucket took the last checkpoint, so the data folder is worth making. */
  withoutBucket?: boolean;
}

declare module "@/lib/platform/runtime/runtime" {
  interface Memory {
    checkpoints: Kept;
  }
}

function keptBy(runtime: Runtime): Kept {
  return shared(runtime, "checkpoints", () => ({ written: new Map(), refusing: new Set(), lost: new Set() }));
}

/** Undefined while the newest entry is not one that Statehouse signed. */
async function currentCheckpoint(runtime: Runtime): Promise<Checkpoint | undefined> {
  const { db, hashKey } = runtime;
  const head = await newestEntry(db);
  if (!head || head.signature !== sign(hashKey, "entry", head.hash)) return undefined;
  const kept = keptBy(runtime);
  kept.log ??= logId(hashKey, await newestEntry(db, eq(auditEntries.action, RESTORE)));
  return checkpointOf(runtime, kept.log, head);
}

/** Whether the log still holds `earlier`, and leads from it to `head`. */
async function continues({ db }: Runtime, earlier: Checkpoint, head: Checkpoint | undefined): Promise<boolean> {
  let previous: Pick<Checkpoint, "seq" | "hash"> | undefined;
  for await (const entry of entriesAfter(db, earlier.seq - 1)) {
    if (previous ? !follows(previous, entry) : entry.hash !== earlier.hash) return false;
    // Another replica's checkpoint may be ahead of ours.
    if (!head || head.seq < earlier.seq) return true;
    if (entry.seq === head.seq) return entry.hash === head.hash;
    previous = entry;
  }
  return false;
}

async function recordLoss(runtime: Runtime, place: string, checkpoint: Checkpoint): Promise<void> {
  const { lost } = keptBy(runtime);
  if (lost.has(checkpoint.hash)) return;
  runtime.log.error({ lost: checkpoint }, `The audit log no longer continues the checkpoint in ${place}.`);
  await runtime.db.transaction((tx) =>
    recordAudit(tx, systemContext(runtime), {
      action: LOSS,
      outcome: "failed",
      phrase: "found that entries of the audit log were removed or rewritten",
      details: { reachedEntry: checkpoint.seq, reachedAt: checkpoint.at, checkpoint: place, head: checkpoint.hash },
    }),
  );
  lost.add(checkpoint.hash);
}

/** What may replace `earlier` without any evidence being lost. */
async function successorOf(runtime: Runtime, place: string, earlier?: Checkpoint): Promise<Checkpoint | undefined> {
  const head = await currentCheckpoint(runtime);
  if (!earlier || earlier.hash === head?.hash) return head;
  if (await continues(runtime, earlier, head)) return head && head.seq > earlier.seq ? head : earlier;
  await recordLoss(runtime, place, earlier);
  return currentCheckpoint(runtime);
}

/** Says whether the place now holds the newest checkpoint. One that cannot be written to is reported once. */
async function keepIn(runtime: Runtime, place: Place): Promise<boolean> {
  const { newest, written, refusing } = keptBy(runtime);
  if (!newest || written.get(place.name) === newest.hash) return true;
  try {
    const stored = parseCheckpoint((await place.read(newest.log)) ?? "");
    const earlier = stored?.log === newest.log && isGenuine(runtime.hashKey, stored) ? stored : undefined;
    const next = await successorOf(runtime, place.name, earlier);
    if (!next) return true;
    if (next.hash !== earlier?.hash) await place.write(next.log, `${JSON.stringify(next)}\n`);
    written.set(place.name, next.hash);
    refusing.delete(place.name);
    return true;
  } catch (error) {
    if (!refusing.has(place.name))
      runtime.log.info(`No audit checkpoint is kept in ${place.name}. ${describeError(error)}`);
    refusing.add(place.name);
    return false;
  }
}

async function keepInFolder(runtime: Runtime): Promise<void> {
  const { dataDirectory } = runtime.settings;
  if (keptBy(runtime).withoutBucket || existsSync(dataDirectory)) await keepIn(runtime, folderPlace(dataDirectory));
}

/** In memory, in the data folder, and in the server's log, which `last` writes to however recently it did. */
export async function keepNearby(runtime: Runtime, { last = false } = {}): Promise<void> {
  const kept = keptBy(runtime);
  await waitForRecording(runtime.db);
  const checkpoint = await successorOf(runtime, "the server's memory", kept.newest);
  if (!checkpoint) return;
  kept.newest = checkpoint;
  if (kept.logged?.hash !== checkpoint.hash && (last || Date.now() - (kept.logged?.time ?? 0) >= LOG_EVERY_MS)) {
    runtime.log.info({ checkpoint, run: runtime.startedAt }, "audit checkpoint");
    kept.logged = { hash: checkpoint.hash, time: Date.now() };
  }
  await keepInFolder(runtime);
}

/** In the first bucket that takes it. Says whether there was anything new to keep. */
export async function keepInBucket(runtime: Runtime): Promise<boolean> {
  const kept = keptBy(runtime);
  const places = bucketPlaces(runtime);
  if (!kept.newest || places.some(({ name }) => kept.written.get(name) === kept.newest?.hash)) return false;
  for (const place of places) if (await keepIn(runtime, place)) return true;
  kept.withoutBucket = true;
  await keepInFolder(runtime);
  return true;
}
