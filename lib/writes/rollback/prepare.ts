/** Under the lock: works out exactly what to write, and on what condition. */

import type { Runtime } from "@/lib/platform/runtime/runtime";
import type { HeldLock } from "@/lib/platform/storage/port/locks";
import type { AtRest, StoredObject } from "@/lib/platform/storage/port/storage";
import type { Version } from "@/lib/state/apps/tables";
import { versionLabel } from "@/lib/state/apps/version-words";
import { downloadVersion } from "@/lib/state/sync/download";
import { isLive, type RollbackCheck, refusal } from "./check";
import type { Restored } from "./tasks";
import { rollbackTasks } from "./tasks";

const HEADER_BYTES = 4096;

export interface Prepared extends Restored {
  serial: number;
  replacing: StoredObject | null;
  atRest: AtRest | undefined;
}

async function headerOf({ source, app }: RollbackCheck, version: Version): Promise<string> {
  const start = await downloadVersion(source, app, version, HEADER_BYTES);
  return Buffer.from(start?.bytes ?? []).toString("latin1");
}

/** Terraform may well read a version that Statehouse cannot, such as a huge one, and plans may have been saved on it. */
async function nextSerial(check: RollbackCheck): Promise<number> {
  const { history, target } = check;
  let highest = 0;
  for (const version of history) {
    if (version.serial !== null) {
      if (version.lineage === target.lineage) highest = Math.max(highest, version.serial);
    } else if (isLive(version) && version.status !== "empty" && !version.gone) {
      const header = await headerOf(check, version);
      const [serial, lineage] = [/"serial"\s*:\s*(\d+)/.exec(header), /"lineage"\s*:\s*"([^"]*)"/.exec(header)];
      if (serial && lineage?.[1] === target.lineage) highest = Math.max(highest, Number(serial[1]));
    }
  }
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
  const before = (await downloadVersion(source, app, own, 1))?.atRest ?? {};
  return Object.keys(before).length > 0 ? before : live?.atRest;
}

/** How the lock is encrypted at rest, even where the state is deleted: a bucket policy may refuse any other write. */
export async function lockAtRest(check: RollbackCheck): Promise<AtRest | undefined> {
  return atRestOf(check, await check.source.storage.get(check.app.key, { firstBytes: 1 }));
}

export async function prepareWrite(runtime: Runtime, check: RollbackCheck, lock: HeldLock): Promise<Prepared> {
  const { source, head, target, envelope } = check;
  const serial = await nextSerial(check);
  const restored = await runtime.workers.run(rollbackTasks.restoreState, {
    target: (await download(check, target)).bytes,
    previewed: target.contentDigest,
    serial,
    envelope: envelope && envelope.id !== target.id ? (await download(check, envelope)).bytes : undefined,
    passphrase: source.settings.passphrase,
  });
  if ("problem" in restored) throw refusal("unusable-target", `This version cannot be restored. ${restored.problem}`);

  const expected = isLive(head) ? { versionId: head.storageVersionId, etag: head.etag } : null;
  const live = await lock.confirmHead(expected, HEADER_BYTES);
  if (!envelope && head?.status === "unreadable" && Buffer.from(live?.bytes ?? []).includes('"encrypted_data"')) {
    throw refusal(
      "encrypted",
      "The damaged head is encrypted, and plain text is never written over it. Use `tofu state push`.",
    );
  }
  return { ...restored, serial, replacing: live, atRest: await atRestOf(check, live) };
}
