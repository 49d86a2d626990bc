import type { Transaction } from "@/lib/platform/db/database";
import type { Runtime } from "@/lib/platform/runtime/runtime";
import type { App, Version } from "./tables";

declare module "@/lib/platform/runtime/runtime" {
  interface Memory {
    indexHooks: IndexHooks;
  }
}

export interface Written {
  app: App;
  /** Oldest first. */
  written: Version[];
}

export interface RemovedHead {
  /** Its row from before, which names the removed version. */
  app: App;
  /** The older version that is now on top, if any. */
  uncoveredId: string | null;
}

/** Sync waits for each, and calls it again if it fails or the process dies, so each must be safe to repeat. */
export interface IndexHooks {
  /** For each source, before the server answers. */
  onSourceAdopted(runtime: Runtime, sourceId: string): Promise<unknown>;
  /** New versions have been read and summarised. */
  onWritten(runtime: Runtime, batch: Written[]): Promise<void>;
  /** In the transaction that records the listing. */
  onHeadsRemoved(tx: Transaction, runtime: Runtime, removals: RemovedHead[]): Promise<void>;
  /** Each masks one part of what is stored for an app again, all of it, through `maskAndStore`. */
  scrubPlans(runtime: Runtime, appId: string): Promise<void>;
  scrubTypedText(runtime: Runtime, appId: string): Promise<void>;
  /** Whether all that is derived from the index has caught up with it. */
  viewsAreCurrent(runtime: Runtime): Promise<boolean>;
}

export function hooksOf({ memory }: Runtime): IndexHooks {
  if (!memory.indexHooks) throw new Error("Start-up has not registered the hooks of the index.");
  return memory.indexHooks;
}
