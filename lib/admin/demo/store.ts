import { DAY_MS } from "@/lib/core/time/units";
import type { Runtime } from "@/lib/platform/runtime/runtime";
import { openSource } from "@/lib/platform/storage/open";
import { newLock } from "@/lib/platform/storage/port/lock-info";

export function daysBefore(days: number): Date {
  return new Date(Date.now() - days * DAY_MS);
}

/** As Terraform does, under a lock file, which is how History learns the writer. `byHand` is an operation. */
export async function storeState(
  runtime: Runtime,
  write: { key: string; bytes: Buffer; daysAgo: number; byHand?: string },
): Promise<void> {
  const [settings] = runtime.settings.sources;
  if (settings?.kind !== "folder") throw new Error("The demo keeps its states in the embedded store.");
  const { storage, locks } = openSource({ ...settings, clock: () => daysBefore(write.daysAgo) });
  const writer = write.byHand
    ? { who: "operator@laptop", operation: write.byHand }
    : { who: "ci@runner", operation: "OperationTypeApply" };
  const taken = await locks.take(write.key, newLock({ ...writer, info: "" }));
  if ("holder" in taken) throw new Error(`${write.key} is locked. Start afresh with \`statehouse demo --reset\`.`);
  await taken.lock.put(write.bytes, { replacing: await storage.get(write.key, { firstBytes: 1 }) });
  await taken.lock.release();
}
