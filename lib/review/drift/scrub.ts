import type { Runtime } from "@/lib/platform/runtime/runtime";
import { Part } from "@/lib/state/apps/tables";
import { maskAndStore } from "@/lib/state/masking/mask-and-store";
import { columnsOfFound, loadFound, lockCheck, updateCheck } from "./store";
import { driftTasks } from "./tasks";

/** Masks what the app's last check found again, with what is known now. It shares the sketches of the app's plans. */
export async function scrubDriftOf(runtime: Runtime, appId: string): Promise<void> {
  for (let done = false; !done; ) {
    const { revision, found } = await loadFound(runtime.db, appId);
    if (!found) return;
    done = await maskAndStore(
      runtime,
      Part.plans,
      appId,
      (knowledge) => runtime.workers.background(driftTasks.scrubStoredDrift, { found, knowledge }),
      async (tx, scrubbed) => {
        const check = await lockCheck(tx, appId);
        if (check.revision === revision) await updateCheck(tx, check, columnsOfFound(check, scrubbed.found));
        return check.revision === revision;
      },
    );
  }
}
