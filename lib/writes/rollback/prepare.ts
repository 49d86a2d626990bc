/** Under the lock: works out exactly what to write, and on what condition. */

import type { ServiceError } from "@/lib/platform/process/errors";
import type { Runtime } from "@/lib/platform/runtime/runtime";
import type { HeldLock } from "@/lib/platform/storage/port/locks";
import { type AtRest, isStorageError, type StoredObject } from "@/lib/platform/storage/port/storage";
import type { Version } from "@/lib/state/apps/tables";
import { versionLabel } from "@/lib/state/apps/version-words";
import { downloadVersion } from "@/lib/state/sync/download";
import { isLive, type RollbackCheck, refusal } from "./check";
import { highestSerial, type Sighting } from "./serial";
import type { Problem, Restored } from "./tasks";
import { rollbackTasks } from "./tasks";

const HEADER_BYTES = 4096;

export interface Prepared extends Restored {
  serial: number;
  replacing: StoredObject | null;
  atRest: AtRest | undefined;
}

function unlessArchived(error: unknown): undefined {
  if (!isStorageError(error, "archived")) throw error;
}

/** Terraform may well read a version that Statehouse cannot, such as a huge one, and plans may have been saved on it. */
async function sight({ source, app }: RollbackCheck, version: Version): Promise<Sighting | undefined> {
  if (version.serial !== null) return { serial: version.serial, lineage: version.lineage };
  if (version.status === "archived") return "unknown";
  if (!isLive(version) || version.status === "empty" || version.gone) return undefined;
  const start = await downloadVersion(source, app, version, HEADER_BYTES).catch(unlessArchived);
  if (start === undefined) return "unknown";
  const header = Buffer.from(start?.bytes ?? []).toString("latin1");
  const [serial, lineage] = [/"serial"\s*:\s*(\d+)/.exec(header), /"lineage"\s*:\s*"([^"]*)"/.exec(header)];
  return serial && lineage ? { serial: Number(serial[1]), lineage: lineage[1] ?? null } : undefined;
}

async function nextSerial(check: RollbackCheck): Promise<number> {
  const sightings: Sighting[] = [];
  for (const version of check.history.toReversed()) {
    const sighting = await sight(check, version);
    if (sighting) sightings.push(sighting);
  }
  const highest = highestSerial(sightings, check.target.lineage);
  if (Number.isSafeInteger(highest + 1)) return highest + 1;
  throw refusal(
    "serial-too-large",
    "A serial in this lineage is too large for Statehouse to raise exactly. Edit the serial and use `state push`.",
  );
}

async function download({ source, app }: RollbackCheck, version: Version): Promise<StoredObject> {
  const object = await downloadVersion(source, app, version);
  if (object) return object;
  throw refusal("unusable-target", `The bucket no longer has ${versionLabel(version)}. Preview again.`);
}

/** A deleted or foreign head says nothing of how this app's state is kept, so its last own version does. */
async function atRestOf(check: RollbackCheck, live: StoredObject | null): Promise<AtRest | undefined> {
  const { source, app, history, head, target } = check;
  const own = history.find(({ status, gone, lineage }) => status === "indexed" && !gone && lineage === target.lineage);
  if (!own || own.id === head?.id) return live?.atRest;
  const before = (await downloadVersion(source, app, own, 0).catch(unlessArchived))?.atRest ?? {};
  return Object.keys(before).length > 0 ? before : live?.atRest;
}

/** How the lock is encrypted at rest, even where the state is deleted: a bucket policy may refuse any other write. */
export async function lockAtRest(check: RollbackCheck): Promise<AtRest | undefined> {
  return atRestOf(check, await check.source.storage.get(check.app.key, { firstBytes: 0 }));
}

async function makeBytes({ workers }: Runtime, check: RollbackCheck, serial: number): Promise<Restored | Problem> {
  const { source, head, target, partial, part, envelope } = check;
  const from = {
    target: (await download(check, target)).bytes,
    previewed: target.contentDigest,
    serial,
    passphrase: source.settings.passphrase,
  };
  if (!partial) {
    const keyFrom = envelope && envelope.id !== target.id ? (await download(check, envelope)).bytes : undefined;
    return workers.run(rollbackTasks.restoreState, { ...from, envelope: keyFrom });
  }
  if (!head || !part) throw new Error("A restore was allowed without a head to put it into.");
  const into = { head: (await download(check, head)).bytes, previewedHead: head.contentDigest };
  return workers.run(rollbackTasks.restoreSelection, { ...from, ...into, selection: part.selection });
}

function unusable({ problem }: Problem): ServiceError {
  return refusal("unusable-target", `This version cannot be restored. ${problem}`);
}

/** Makes the bytes and throws them away, for a refusal that the index cannot foresee. */
export async function rehearse(runtime: Runtime, check: RollbackCheck): Promise<ServiceError | undefined> {
  const restored = await makeBytes(runtime, check, check.head?.serial ?? 0);
  return "problem" in restored ? unusable(restored) : undefined;
}

export async function prepareWrite(runtime: Runtime, check: RollbackCheck, lock: HeldLock): Promise<Prepared> {
  const { head, envelope } = check;
  const serial = await nextSerial(check);
  const restored = await makeBytes(runtime, check, serial);
  if ("problem" in restored) throw unusable(restored);

  const expected = isLive(head) ? { versionId: head.storageVersionId, etag: head.etag } : null;
  const live = await lock.confirmHead(expected, HEADER_BYTES);
  if (!envelope && head?.status === "unreadable" && Buffer.from(live?.bytes ?? []).includes('"encrypted_data"')) {
    throw refusal(
      "encrypted",
      "The damaged current state is encrypted, and plain text is never written over it. Use `tofu state push`.",
    );
  }
  return { ...restored, serial, replacing: live, atRest: await atRestOf(check, live) };
}
