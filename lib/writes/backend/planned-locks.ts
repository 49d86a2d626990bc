/** What an app's plan files say of its lock table. Nothing in a bucket shows that there is one. */
import { and, desc, eq, isNotNull } from "drizzle-orm";
import type { Runtime } from "@/lib/platform/runtime/runtime";
import type { Source } from "@/lib/platform/storage/port/source";
import { planRevisions, plans } from "@/lib/review/plans/tables";

const REVISIONS_CONSULTED = 20;

export interface PlannedLocks {
  /** No plan has said. */
  unknown: boolean;
  /** Why the source could not keep the latest plan's table right, with the remedy. */
  lacking: string | undefined;
  /** The same of an earlier plan, whose configuration may still be the one in use. */
  onceLacking: string | undefined;
}

export async function plannedLocks({ db }: Runtime, { locks }: Source, appId: string): Promise<PlannedLocks> {
  const said = await db
    .select({ table: planRevisions.lockStore, applyState: plans.applyState })
    .from(planRevisions)
    .innerJoin(plans, eq(plans.id, planRevisions.planId))
    .where(and(eq(plans.appId, appId), isNotNull(planRevisions.backend)))
    // A closed plan may be a change of backend that was turned down, so any other outranks it.
    .orderBy(isNotNull(plans.closedAt), desc(planRevisions.createdAt), desc(planRevisions.revision))
    .limit(REVISIONS_CONSULTED);
  const applied = said.findIndex(({ applyState }) => applyState === "applied");
  const [lacking, ...earlier] = said
    .slice(0, applied < 0 ? undefined : applied + 1)
    .map(({ table }) => (table === null ? undefined : locks.tables?.whyLacking(table)));
  return { unknown: said.length === 0, lacking, onceLacking: earlier.find(Boolean) };
}

/** For `PlannedLocks.lacking`. */
export function lackingTableMessage(lacking: string): string {
  return `Terraform would refuse this state afterwards, going by the app's latest plan. ${lacking} If the app no longer uses that table, submit a new plan instead.`;
}
