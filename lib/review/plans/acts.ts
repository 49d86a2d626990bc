/** How acts on a plan are named to the authoriser and the audit log. */

import type { AuditEvent } from "@/lib/access/audit/record";
import type { App } from "@/lib/state/apps/tables";
import { planPath } from "./links";
import type { PlanRow } from "./tables";

export function planLabel(planId: string): string {
  return `plan ${planId}`;
}

/** Spread into an act or an audit event. The title is looked up when the entry is shown. */
export function about({ plan, app }: { plan: PlanRow; app: App }): { app: App; subject: AuditEvent["subject"] } {
  return { app, subject: { label: planLabel(plan.id), href: planPath(plan.id) } };
}
