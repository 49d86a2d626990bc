/** Stores one app's local history in a source. It adds only to nothing, or to an earlier serial of the same state. */

import { type Audited, auditedAlone, nothingDone, withResult } from "@/lib/access/acts/audited";
import { authorize, perform } from "@/lib/access/acts/authorize";
import { storable } from "@/lib/platform/db/columns";
import { ServiceError } from "@/lib/platform/process/errors";
import type { Context } from "@/lib/platform/runtime/context";
import type { Runtime } from "@/lib/platform/runtime/runtime";
import { type LockInfo, newLock } from "@/lib/platform/storage/port/lock-info";
import type { Source } from "@/lib/platform/storage/port/source";
import { joinStateName } from "@/lib/platform/storage/port/state-names";
import type { StoredObject } from "@/lib/platform/storage/port/storage";
import type { AppAtKey } from "@/lib/state/apps/naming";
import { findByName, isOutsidePrefix, writableSources } from "@/lib/state/sync/find-by-name";
import { httpBlock } from "@/lib/writes/backend/blocks";
import { describeLock, inTurn, putState, recordOutcome, showAtOnce } from "@/lib/writes/backend/store";
import { arrangeHistory, type History, type LocalState } from "./history";
import type { ImportOptions, ImportResult, LocalApp } from "./model";
import { statesToStore } from "./work";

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
  return joinStateName(name, workspace);
}

function blocksFor(runtime: Runtime, app: AppAtKey, options: ImportOptions): ImportResult["blocks"] {
  const { settings, backend } = app.source;
  const http = settings.writable ? httpBlock(runtime.settings.url, backendName(options)) : undefined;
  if (!backend) return { http };
  const { text, workspace } = backend.blockFor(app.key, options.workspace);
  return { http, [backend.type]: text, [`${backend.type}Workspace`]: workspace };
}

/** The same in every run, so that a run can take over the lock of one that was interrupted. */
function importLock({ actor }: Context, app: AppAtKey): LockInfo {
  return newLock({
    id: `import-${app.id}`,
    operation: "import",
    info: "This state is only partly imported. If no import is running, run `statehouse import` again.",
    who: actor.name,
  });
}

async function lockedBy({ runtime }: Context, app: AppAtKey, lock: LockInfo): Promise<ServiceError> {
  const holder = await describeLock(runtime, app, lock);
  return new ServiceError("conflict", `It is locked by ${holder}. Try again later.`, "locked");
}

interface Work {
  head: StoredObject | null;
  /** What is still to store. */
  states: LocalState[];
  /** An earlier run left its lock. */
  interrupted: boolean;
}

async function findWork(context: Context, app: AppAtKey, history: History): Promise<Work> {
  const { id } = importLock(context, app);
  const holders = await app.source.locks.holders(app.key);
  const found = {
    head: await app.source.storage.get(app.key),
    interrupted: holders.some((holder) => holder.id === id),
  };
  const states = await statesToStore(context.runtime, app, history, found);
  const other = holders.find((holder) => holder.id !== id);
  if (other && states.length > 0) throw await lockedBy(context, app, other);
  return { ...found, states };
}

/** If it stops with a backup on top, the lock stays, so that nobody plans against an old state. */
async function storeAll(context: Context, app: AppAtKey, work: Work): Promise<Audited<void>> {
  const taken = await app.source.locks.take(app.key, importLock(context, app));
  if ("holder" in taken) throw await lockedBy(context, app, taken.holder);
  const { lock } = taken;
  const event = { action: IMPORT.action, app, details: { versions: work.states.length } };
  let { head } = work;
  let begun: Audited<void>;
  try {
    begun = await auditedAlone(context, { ...event, phrase: "began to import {app}" });
    for (const { bytes, path } of work.states) {
      head = await putState(context, app, bytes, {
        writer: lock,
        head,
        kind: "import",
        reason: storable(`Imported from ${path}`),
      });
    }
    if (head) await lock.finish(head.bytes);
  } catch (error) {
    await recordOutcome(context, { ...event, outcome: "failed", phrase: "failed to import {app}" });
    // Asked afresh, since a write that got no answer may have landed.
    const untouched = await lock.confirmHead(work.head, 1).then(
      () => true,
      () => false,
    );
    if (untouched && !work.interrupted) await lock.release().catch(() => {});
    throw error;
  }
  await lock.release();
  await recordOutcome(context, { ...event, phrase: "imported {app}" });
  return begun;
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
  const candidates = await findByName(runtime, chooseSources(runtime, options.source, via), backendName(options));
  // A workspace goes where the source's own backend looks for it.
  const app =
    candidates.find((other) => other.source === candidates[0].source && isOutsidePrefix(other)) ?? candidates[0];

  return perform(context, { ...IMPORT, app }, async () => {
    const history = await arrangeHistory(runtime, await receive());
    const stored = await inTurn(runtime, app, async () => {
      const work = await findWork(context, app, history);
      if (options.dryRun || (work.states.length === 0 && !work.interrupted)) return nothingDone(work);
      return withResult(await storeAll(context, app, work), work);
    });
    const { states } = stored.result;
    // A command exits before masking has followed secrets through the history, so it leaves indexing to the server.
    if (via === "remote" && !options.dryRun && states.length > 0) await showAtOnce(runtime, app);
    const done = options.dryRun ? "would-import" : "imported";
    return withResult<ImportResult>(stored, {
      status: states.length > 0 ? done : "present",
      appId: app.id,
      source: app.source.id,
      key: app.key,
      stored: states.map(({ path, serial }) => ({ path, serial })),
      notes: history.notes,
      blocks: blocksFor(runtime, app, options),
    });
  });
}
