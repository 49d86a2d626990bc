/** Which of an app's local files may go on top of what its key holds. */
import { and, eq } from "drizzle-orm";
import { ServiceError } from "@/lib/platform/process/errors";
import type { Runtime } from "@/lib/platform/runtime/runtime";
import type { StoredObject } from "@/lib/platform/storage/port/storage";
import type { AppAtKey } from "@/lib/state/apps/naming";
import { ownWrites } from "@/lib/state/apps/tables";
import { listHistoryOf } from "@/lib/state/sync/listing";
import { lackingTableMessage, plannedLocks } from "@/lib/writes/backend/planned-locks";
import { follows, type StateFacts } from "@/lib/writes/backend/state-file";
import { findOwnWrite, sameBytes } from "@/lib/writes/backend/store";
import { backendTasks } from "@/lib/writes/backend/tasks";
import type { History, LocalState } from "./history";

async function isInHistory({ source, key }: AppAtKey, bytes: Uint8Array): Promise<boolean> {
  const entries = (await listHistoryOf(source, key)).histories.get(key) ?? [];
  for (const { versionId } of entries.filter(({ size }) => size === bytes.length).toReversed()) {
    if (sameBytes((await source.storage.get(key, { versionId }))?.bytes, bytes)) return true;
  }
  return false;
}

function leftAlone({ key }: AppAtKey, holds: string, next: string): ServiceError {
  return new ServiceError("conflict", `${key} ${holds}, and is left as it is. ${next}`, "exists");
}

/** Serials alone do not show it: two copies of one state count up side by side. */
async function hasForked(
  runtime: Runtime,
  app: AppAtKey,
  head: StoredObject & StateFacts,
  states: LocalState[],
): Promise<boolean> {
  if (states.some(({ bytes }) => sameBytes(head.bytes, bytes))) return false;
  if (states.some(({ serial, lineage }) => serial === head.serial && lineage === head.lineage)) return true;
  if ((await findOwnWrite(runtime, app, head.bytes))?.kind === "import") return false;
  return (await runtime.db.$count(ownWrites, and(eq(ownWrites.appId, app.id), eq(ownWrites.kind, "import")))) > 0;
}

/** Oldest first. Over a stored state, that is only what comes later in its lineage. */
export async function statesToStore(
  runtime: Runtime,
  app: AppAtKey,
  { states, current }: History,
  { head, interrupted }: { head: StoredObject | null; interrupted: boolean },
): Promise<LocalState[]> {
  if (!head?.size) return states;
  const onTop = states.findIndex(({ bytes }) => sameBytes(head.bytes, bytes));
  if (interrupted && onTop >= 0) return states.slice(onTop + 1);
  if (states[onTop] === current || (await isInHistory(app, current.bytes))) return [];
  const stored = await runtime.workers.run(backendTasks.readStateFacts, head.bytes);
  if (!stored?.lineage || stored.lineage !== current.lineage)
    throw leftAlone(app, "already holds a different state", "To import beside it, use --prefix.");
  const choose = "Compare the two, and use `terraform state push` if the local one is right.";
  if (!follows(current, stored))
    throw leftAlone(app, `is at serial ${stored.serial}, which serial ${current.serial} does not follow`, choose);
  if (await hasForked(runtime, app, { ...head, ...stored }, states))
    throw leftAlone(app, `is at serial ${stored.serial}, which the local state was not seen to come from`, choose);
  const { lacking } = await plannedLocks(runtime, app.source, app.id);
  if (lacking) throw new ServiceError("conflict", lackingTableMessage(lacking), "lock-table");
  return states.filter((state) => follows(state, stored));
}
