import { and, asc, isNull, sql } from "drizzle-orm";
import type { AuditEvent } from "@/lib/access/audit/record";
import { among } from "@/lib/platform/db/columns";
import type { Transaction } from "@/lib/platform/db/database";
import { about } from "@/lib/review/plans/acts";
import type { PlanDetail } from "@/lib/review/plans/store";
import { addPlanEvent, plans } from "@/lib/review/plans/tables";

const CAUSES = {
  missing: { text: "Closed, since the change no longer has a plan for this app.", why: "it left its change set" },
  "pull-request": { text: "Closed with its pull request.", why: "its pull request was closed" },
};

/** Closes those whose apply has not begun. A later submit for the app opens its plan again. The set is locked. */
export async function closeMembers(
  tx: Transaction,
  members: readonly PlanDetail[],
  cause: keyof typeof CAUSES,
): Promise<AuditEvent[]> {
  const named = among(
    plans.id,
    members.map(({ plan }) => plan.id),
  );
  const notBegun = and(named, sql`coalesce(${plans.applyState}, 'failed') = 'failed'`);
  await tx.select({ id: plans.id }).from(plans).where(named).orderBy(asc(plans.id)).for("update");
  if (cause === "missing") await tx.update(plans).set({ member: false }).where(notBegun);
  const closed = await tx
    .update(plans)
    .set({ closedAt: sql`now()`, closedBySet: true })
    .where(and(notBegun, isNull(plans.closedAt)))
    .returning({ id: plans.id });
  const { text, why } = CAUSES[cause];
  for (const { id } of closed) await addPlanEvent(tx, { planId: id, kind: "close", text });
  return members
    .filter(({ plan }) => closed.some(({ id }) => id === plan.id))
    .map((detail) => ({ ...about(detail), action: "plan.close", phrase: `closed {subject} for {app}, since ${why}` }));
}
