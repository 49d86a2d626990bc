import { eq, sql } from "drizzle-orm";
import * as z from "zod";
import { audited, nothingDone } from "@/lib/access/acts/audited";
import { perform } from "@/lib/access/acts/authorize";
import { storable } from "@/lib/platform/db/columns";
import { ServiceError } from "@/lib/platform/process/errors";
import type { Context } from "@/lib/platform/runtime/context";
import { getApp } from "@/lib/state/apps/service";
import { apps } from "@/lib/state/apps/tables";
import { storeTyped } from "@/lib/state/masking/typed-text";
import { deletion } from "./signals";
import { meantDeletions } from "./tables";

const NEEDS_REASON = "say why the state was deleted";

export const meantDeletion = z.strictObject({
  reason: z.string(NEEDS_REASON).trim().min(1, NEEDS_REASON).max(1000),
  expectedHead: z
    .string()
    .nullable()
    .optional()
    .describe("The app's head as it was seen, so that a later deletion is not taken for this one."),
});

/** Ends the alarm for the whole team. The state can still be restored, and a later deletion is an alarm again. */
export async function markDeletionMeant(
  context: Context,
  appId: string,
  { reason, expectedHead }: z.infer<typeof meantDeletion>,
): Promise<void> {
  const app = await getApp(context, appId);
  const act = { app, action: "state.delete-meant" };
  await perform(context, { ...act, permission: "rollback", attempt: "say that deleting {app} was meant" }, () =>
    // Storing typed text locks the app's row, so its head cannot move meanwhile.
    storeTyped(context.runtime, app.id, { reason }, async (tx, typed) => {
      const [now] = await tx.select({ headId: apps.headId, deletion }).from(apps).where(eq(apps.id, app.id));
      if (!now?.deletion)
        throw new ServiceError("conflict", "This app's state is not deleted, or it held no resources.", "not-deleted");
      if (expectedHead !== undefined && expectedHead !== now.headId)
        throw new ServiceError("conflict", "The state has changed since you looked. Reload the page.", "head-moved");
      const { stateId, resources, meant } = now.deletion;
      if (meant) return nothingDone();
      const said = {
        markerId: now.headId,
        reason: typed.reason,
        actorName: storable(context.actor.name),
        at: sql`now()`,
      };
      await tx
        .insert(meantDeletions)
        .values({ appId: app.id, stateId, ...said })
        .onConflictDoUpdate({ target: [meantDeletions.appId, meantDeletions.stateId], set: said });
      return audited(tx, context, {
        ...act,
        phrase: "said that the state of {app} was deleted on purpose",
        details: { lastVersionId: stateId, resources },
        texts: { details: typed },
      });
    }),
  );
}
