import { ServiceError } from "@/lib/platform/process/errors";
import { type Runtime, sourceOf } from "@/lib/platform/runtime/runtime";
import { isStorageError } from "@/lib/platform/storage/port/storage";
import type { App, Version } from "@/lib/state/apps/tables";
import { refreshApp } from "@/lib/state/sync/refresh";

/** From the bucket, now. A storage error alone would send whoever reads the job's log to the job's own settings. */
export async function readHead(runtime: Runtime, app: App, consequence: string): Promise<Version | undefined> {
  try {
    return (await refreshApp(runtime, sourceOf(runtime, app), app.key)).head;
  } catch (error) {
    if (!isStorageError(error)) throw error;
    const message = `${consequence}: the Statehouse server cannot read its bucket to check that the plan is current. ${error.message}`;
    throw new ServiceError("unavailable", message, `storage-${error.fault}`);
  }
}
