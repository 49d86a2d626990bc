/** What a single plan's page says of the set around it. */
import { appLabel } from "@/lib/core/terraform/workspace";
import type { Context } from "@/lib/platform/runtime/context";
import type { PlanDetail } from "@/lib/review/plans/store";
import { awaitedBy, type Member } from "./members";
import { seenBy } from "./service";
import { loadChangeSet } from "./store";
import { shortName } from "./titles";

export interface PlanLink {
  id: string;
  app: string;
}

export interface PlanPlace {
  setId: string;
  /** "#101", or the ref. */
  name: string;
  /** Among the plans that the reader sees, from 1. Null if it is no longer a member. */
  position: number | null;
  size: number;
  /** The next in order of apply that has changes. After the last comes the first. */
  next: PlanLink | null;
  /** Those that must be applied before it. */
  awaited: PlanLink[];
  /** Whose apply would make it stale. */
  threats: (PlanLink & { outputs: string[] })[];
}

function linkTo({ plan, app }: PlanDetail): PlanLink {
  return { id: plan.id, app: appLabel(app) };
}

/** The caller has authorised the plan. */
export async function placeOfPlan(
  context: Context,
  { plan }: Pick<PlanDetail, "plan">,
): Promise<PlanPlace | undefined> {
  const found = plan.changeSetId && (await loadChangeSet(context.runtime.db, context.runtime, plan.changeSetId));
  if (!found) return undefined;
  const { set, members } = seenBy(context, found);
  const index = members.findIndex((member) => member.plan.id === plan.id);
  const own: Member | undefined = members[index];
  const others = [...members.slice(index + 1), ...members.slice(0, Math.max(0, index))];
  const next = others.find(({ revision }) => !revision.noChanges);
  return {
    setId: set.id,
    name: shortName(set),
    position: own ? index + 1 : null,
    size: members.length,
    next: next ? linkTo(next) : null,
    awaited: own && !plan.applyState && !plan.closedAt ? awaitedBy(own).map(linkTo) : [],
    threats: own?.threats.map(({ upstream, outputs }) => ({ ...linkTo(upstream), outputs })) ?? [],
  };
}
