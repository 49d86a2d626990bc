import type { Runtime } from "@/lib/platform/runtime/runtime";
import type { Source } from "@/lib/platform/storage/port/source";
import { appIdOf } from "@/lib/state/apps/naming";
import { type App, type Version, Work } from "@/lib/state/apps/tables";
import { findVersion } from "@/lib/state/apps/version-store";
import { lookAgain } from "./archived";
import { indexAll, unreadVersions } from "./index-versions";
import { liveHeads } from "./listing";
import { findApp } from "./record-history";
import { recordNewest } from "./record-key";
import { recordLocksOf } from "./record-locks";

export interface Refreshed {
  app: App;
  /** Undefined if the key holds nothing, not even a delete marker. */
  head: Version | undefined;
}

/**
 * Reads one key from the bucket now, instead of waiting for a pass. It makes the app if need be, even with no state
 * yet, and throws a StorageError if the bucket cannot be read. `history` also reads every version still pending.
 */
export async function refreshApp(
  runtime: Runtime,
  source: Source,
  key: string,
  depth: "head" | "history" = "head",
): Promise<Refreshed> {
  const { db } = runtime;
  const load = async (): Promise<App> => {
    const app = await findApp(db, appIdOf(source, key));
    if (!app) throw new Error("The app is no longer in the index.");
    return app;
  };
  const listing = await recordNewest(runtime, source, [key]);
  await recordLocksOf(runtime, source, key, liveHeads(listing.histories));
  const listed = await load();
  const top = await findVersion(db, listed.id, listed.headId);
  if (top?.status === "archived") await lookAgain(runtime, listed, top);
  await indexAll(runtime, await unreadVersions(db, [listed], depth), runtime.workers.run);
  const app = await load();
  if (app.work !== Work.none) runtime.jobs.wake("index");
  // The head as listed just now: a later one might not have been read yet.
  return { app: { ...app, headId: listed.headId }, head: await findVersion(db, listed.id, listed.headId) };
}
