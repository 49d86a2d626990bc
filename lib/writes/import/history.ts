/** Puts an app's files in the order in which they are stored. */

import { createHash } from "node:crypto";
import { ServiceError } from "@/lib/platform/process/errors";
import type { Runtime } from "@/lib/platform/runtime/runtime";
import { follows, type StateFacts } from "@/lib/writes/backend/state-file";
import { backendTasks } from "@/lib/writes/backend/tasks";
import type { LocalApp, LocalFile } from "./model";

export type LocalState = LocalFile & StateFacts;

export interface History {
  /** Oldest first, ending in `current`. No two are alike. */
  states: LocalState[];
  current: LocalState;
  notes: string[];
}

/** Copying files resets their times, so within a lineage the serial decides. The current lineage comes last. */
function inOrder(backups: LocalState[], current: LocalState): LocalState[] {
  const lastUsed = new Map<string | null, number>();
  for (const { lineage, time } of backups) lastUsed.set(lineage, Math.max(time, lastUsed.get(lineage) ?? 0));
  lastUsed.set(current.lineage, Number.MAX_VALUE);
  const lineages = [...lastUsed].sort((a, b) => a[1] - b[1]).map(([lineage]) => lineage);
  const sorted = backups.toSorted(
    (a, b) =>
      lineages.indexOf(a.lineage) - lineages.indexOf(b.lineage) || (a.serial ?? 0) - (b.serial ?? 0) || a.time - b.time,
  );
  const distinct = new Map<string, LocalState>();
  for (const state of [...sorted, current]) {
    const digest = createHash("sha256").update(state.bytes).digest("hex");
    // Deleted first, so that the later copy also has the later place.
    distinct.delete(digest);
    distinct.set(digest, state);
  }
  return [...distinct.values()];
}

/** A bad backup is left out. A bad current file stops the app, since a backup must never pass for it. */
export async function arrangeHistory(runtime: Runtime, app: LocalApp): Promise<History> {
  const notes: string[] = [];
  async function prepare(file: LocalFile): Promise<LocalState | string> {
    const read = await runtime.workers.run(backendTasks.prepareLocalState, file.bytes);
    if ("problem" in read) return read.problem;
    if (read.converted) notes.push(`${file.path} is stored as plain UTF-8, since Terraform cannot read it as saved.`);
    return { ...file, serial: read.serial, lineage: read.lineage, bytes: read.converted ?? file.bytes };
  }

  const current = await prepare(app.current);
  if (typeof current === "string") throw new ServiceError("invalid", current, "unreadable");
  const backups: LocalState[] = [];
  for (const file of app.backups) {
    const backup = await prepare(file);
    if (typeof backup === "string") {
      notes.push(`${file.path} is left out. ${backup}`);
      continue;
    }
    backups.push(backup);
    if (follows(backup, current))
      notes.push(
        `${file.path} has a higher serial than the current file. Check that the current file is the right one.`,
      );
  }
  return { states: inOrder(backups, current), current, notes };
}
