/** Stores one app's local history in a source. It adds only to nothing, or to what an import itself left on top. */

import { authorize, perform } from "@/lib/access/acts/authorize";
import { recordAudit } from "@/lib/access/audit/record";
import { DEFAULT_WORKSPACE } from "@/lib/core/terraform/workspace";
import { storable } from "@/lib/platform/db/columns";
import { ServiceError } from "@/lib/platform/process/errors";
import type { Context } from "@/lib/platform/runtime/context";
import type { Runtime } from "@/lib/platform/runtime/runtime";
import type { Source } from "@/lib/platform/runtime/sources";
import { type LockInfo, newLock } from "@/lib/platform/storage/port/lock-info";
import type { StoredObject } from "@/lib/platform/storage/port/storage";
import { listHistories } from "@/lib/state/sync/listing";
import { findPlaces, inTurn, isOutsidePrefix, type Place, writableSources } from "@/lib/state/sync/place";
import { httpBlock, s3Block } from "@/lib/writes/backend/blocks";
import { describeLock, lockPath, readHolders, releaseLocks, takeLocks } from "@/lib/writes/backend/held-locks";
import { follows } from "@/lib/writes/backend/state-file";
import { findOwnWrite, putState, recordOutcome, sameBytes, showAtOnce } from "@/lib/writes/backend/store";
import { arrangeHistory, type History, type LocalState } from "./history";
import type { ImportOptions, ImportResult, LocalApp } from "./model";

const IMPORT = { permission: "state:write", action: "state.import", attempt: "import {app}" } as const;

/** `remote` is a request to the server. `local` is a command that has the source's own keys. */
export type Via = "remote" | "local";

function chooseSources(runtime: Runtime, named: string | undefined, via: Via): Source[] {
  if (named === undefined) {
    return via === "local" && runtime.sources.length === 1 ? runtime.sources : writableSources(runtime);
  }
  const source = runtime.sources.find(({ id }) => id === named.replace(/\/+$/, ""));
  if (!source) {
    const known = runtime.sources.map(({ id }) => id).join(", ");
    throw new ServiceError("invalid", `There is no such source. Choose from: ${known}.`, "no-such-source");
  }
  if (via === "local" || source.settings.writable) return [source];
  throw new ServiceError("conflict", `${source.id} is not writable. Add it to STATEHOUSE_WRITABLE.`, "not-writable");
}

function backendName({ name, workspace }: ImportOptions): string {
  return workspace === DEFAULT_WORKSPACE ? name : `env:/${workspace}/${name}`;
}

function blocksFor(runtime: Runtime, place: Place, options: ImportOptions): ImportResult["blocks"] {
  const { settings } = place.source;
  const http = settings.writable ? httpBlock(runtime.settings.url, backendName(options)) : undefined;
  if (settings.kind !== "s3") return { http };
  const folder = `env:/${options.workspace}/`;
  if (!place.key.startsWith(folder)) return { http, s3: s3Block(settings, place.key) };
  return { http, s3: s3Block(settings, place.key.slice(folder.length)), s3Workspace: options.workspace };
}

/** The same in every run, so that a run can take over the lock of one that was interrupted. */
function importLock({ actor }: Context, place: Place): LockInfo {
  return newLock({
    id: `import-${place.id}`,
    operation: "import",
    info: "This state is only partly imported. If no import is running, run `statehouse import` again.",
    who: actor.name,
    path: lockPath(place),
  });
}

function lockedBy(holder: LockInfo): ServiceError {
  return new ServiceError("conflict", `It is locked by ${describeLock(holder)}. Try again later.`, "locked");
}

async function isInHistory({ source, key }: Place, bytes: Uint8Array): Promise<boolean> {
  const entries = (await listHistories(source, [key])).histories.get(key) ?? [];
  for (const { versionId } of entries.filter(({ size }) => size === bytes.length).toReversed()) {
    if (sameBytes((await source.storage.get(key, { versionId }))?.bytes, bytes)) return true;
  }
  return false;
}

interface Work {
  head: StoredObject | null;
  /** What is still to store. */
  states: LocalState[];
  /** An earlier run left its lock. */
  interrupted: boolean;
}

async function findWork(context: Context, place: Place, { states, current }: History): Promise<Work> {
  const { id } = importLock(context, place);
  const holders = await readHolders(place);
  const interrupted = holders.some((holder) => holder.id === id);
  const head = await place.source.storage.get(place.key);
  const onTop = states.find(({ bytes }) => sameBytes(head?.bytes, bytes));
  const ours = onTop && (await findOwnWrite(context.runtime, place, onTop.bytes))?.kind === "import";
  if (head?.size && !(onTop && (interrupted || (ours && follows(current, onTop))))) {
    if (onTop === current || (await isInHistory(place, current.bytes))) return { head, states: [], interrupted };
    const message = `${place.key} already holds a different state, and is left as it is. To import beside it, use --prefix.`;
    throw new ServiceError("conflict", message, "exists");
  }
  const other = holders.find((holder) => holder.id !== id);
  if (other) throw lockedBy(other);
  return { head, states: onTop ? states.slice(states.indexOf(onTop) + 1) : states, interrupted };
}

/** If it stops with a backup on top, the lock stays, so that nobody plans against an old state. */
async function storeAll(context: Context, place: Place, work: Work): Promise<void> {
  const lock = importLock(context, place);
  const holder = await takeLocks(place, lock);
  if (holder) throw lockedBy(holder);
  const event = { action: IMPORT.action, app: place, details: { versions: work.states.length } };
  let { head } = work;
  try {
    await context.runtime.db.transaction((tx) =>
      recordAudit(tx, context, { ...event, phrase: "began to import {app}" }),
    );
    for (const { bytes, path } of work.states) {
      head = await putState(context, place, bytes, { head, kind: "import", reason: storable(`Imported from ${path}`) });
    }
    if (head) await place.source.lockTable?.writeDigest(place.key, head.bytes);
  } catch (error) {
    await recordOutcome(context, { ...event, outcome: "failed", phrase: "failed to import {app}" });
    // Asked afresh, since a write that got no answer may have landed.
    const untouched = await place.source.storage.get(place.key, { firstBytes: 1 }).then(
      (now) => now?.etag === work.head?.etag,
      () => false,
    );
    if (untouched && !work.interrupted) await releaseLocks(place, lock.id).catch(() => {});
    throw error;
  }
  await releaseLocks(place, lock.id);
  await recordOutcome(context, { ...event, phrase: "imported {app}" });
}

/** `receive` is called only for someone who may write this app. */
export async function importApp(
  context: Context,
  options: ImportOptions,
  receive: () => Promise<LocalApp>,
  via: Via,
): Promise<ImportResult> {
  const { runtime } = context;
  await authorize(context, { ...IMPORT, attempt: "import state", app: "any" });
  const places = await findPlaces(runtime, chooseSources(runtime, options.source, via), backendName(options));
  // A workspace goes where the S3 backend looks for it.
  const place = places.find((other) => other.source === places[0].source && isOutsidePrefix(other)) ?? places[0];

  return perform(context, { ...IMPORT, app: place }, async () => {
    const history = await arrangeHistory(runtime, await receive());
    const { states } = await inTurn(runtime, place, async () => {
      const work = await findWork(context, place, history);
      if (!options.dryRun && (work.states.length > 0 || work.interrupted)) await storeAll(context, place, work);
      return work;
    });
    // A command exits before masking has followed secrets through the history, so it leaves indexing to the server.
    if (via === "remote" && !options.dryRun && states.length > 0) await showAtOnce(runtime, place);
    const done = options.dryRun ? "would-import" : "imported";
    return {
      status: states.length > 0 ? done : "present",
      appId: place.id,
      source: place.source.id,
      key: place.key,
      stored: states.map(({ path, serial }) => ({ path, serial })),
      notes: history.notes,
      blocks: blocksFor(runtime, place, options),
    };
  });
}
