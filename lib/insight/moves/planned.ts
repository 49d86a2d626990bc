/** Whether an approved plan created or destroyed an object. One plan can do that to some, and hand others over. */
import { eq } from "drizzle-orm";
import type { Counts } from "@/lib/core/diff/model";
import type { Runtime } from "@/lib/platform/runtime/runtime";
import type { ReviewOutcome } from "@/lib/review/attribution/outcomes";
import { loadPlanDiff } from "@/lib/review/plans/store";
import { plans } from "@/lib/review/plans/tables";
import { apps } from "@/lib/state/apps/tables";

/** The revision of a plan that a version was written by. */
export interface Applied {
  id: string;
  revision: number;
  outcome: ReviewOutcome;
  counts: Counts;
}

/** Each as `ACTION ADDRESS`. */
async function actionsOf(runtime: Runtime, { id, revision }: Applied): Promise<Set<string>> {
  const [found] = await runtime.db
    .select({ plan: plans, app: apps })
    .from(plans)
    .innerJoin(apps, eq(apps.id, plans.appId))
    .where(eq(plans.id, id));
  const changes = found ? (await loadPlanDiff(runtime, found, revision)).changes : [];
  return new Set(
    changes.flatMap(({ actions = [], address, previousAddress, deposed }) =>
      deposed
        ? []
        : actions.map((action) => `${action} ${action === "delete" ? (previousAddress ?? address) : address}`),
    ),
  );
}

/** A plan is read only where its counts leave a doubt, and then once. */
export function plannedBy(
  runtime: Runtime,
): (plan: Applied | null, passage: { address: string; came: boolean }) => Promise<boolean> {
  const read = new Map<string, Set<string>>();
  return async (plan, { address, came }) => {
    if (!plan) return false;
    const { add, destroy, import: imported, forget } = plan.counts;
    if (!(came ? add : destroy)) return false;
    if (plan.outcome === "as-approved" && !(came ? imported : forget)) return true;
    const name = `${plan.id} ${plan.revision}`;
    const actions = read.get(name) ?? (await actionsOf(runtime, plan));
    read.set(name, actions);
    return actions.has(`${came ? "create" : "delete"} ${address}`);
  };
}
