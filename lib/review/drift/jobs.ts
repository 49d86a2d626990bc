/** What the clock alone changes. Each app's row is locked and read again, so two replicas tell people once. */
import { and, eq, lt, lte, not, sql } from "drizzle-orm";
import { union } from "drizzle-orm/pg-core";
import { recordAudit } from "@/lib/access/audit/record";
import { among } from "@/lib/platform/db/columns";
import { systemContext } from "@/lib/platform/runtime/context";
import type { Runtime } from "@/lib/platform/runtime/runtime";
import type { Job } from "@/lib/platform/runtime/scheduler";
import { apps } from "@/lib/state/apps/tables";
import { announce } from "./notices";
import { settle } from "./settle";
import { lockCheck, updateCheck } from "./store";
import { driftAcceptances, driftChecks } from "./tables";

export async function noticeWhatIsDue(runtime: Runtime): Promise<void> {
  const { db } = runtime;
  const newlyOverdue = and(lt(driftChecks.dueAt, sql`now()`), not(driftChecks.toldOverdue));
  const due = await union(
    db.select({ appId: driftChecks.appId }).from(driftChecks).where(newlyOverdue),
    db.select({ appId: driftAcceptances.appId }).from(driftAcceptances).where(lte(driftAcceptances.until, sql`now()`)),
  );
  if (due.length === 0) return;
  for (const app of await db
    .select()
    .from(apps)
    .where(
      among(
        apps.id,
        due.map(({ appId }) => appId),
      ),
    )) {
    runtime.stopping.throwIfAborted();
    await db.transaction(async (tx) => {
      const locked = await lockCheck(tx, app.id);
      const { check, events } = locked.checkedAt
        ? await settle(tx, runtime, app, locked)
        : { check: locked, events: [] };
      if ((await tx.$count(driftChecks, and(eq(driftChecks.appId, app.id), newlyOverdue))) > 0)
        await announce(tx, runtime, app, await updateCheck(tx, check, { toldOverdue: true }), "overdue");
      if (events.length > 0) await recordAudit(tx, systemContext(runtime), events);
    });
  }
}

export const driftJobs: Job[] = [{ name: "drift that is due", everyMs: 30_000, run: noticeWhatIsDue }];
