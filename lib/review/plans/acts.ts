/** How acts on a plan are named to the authoriser and the audit log. */

import type { AuditEvent } from "@/lib/access/audit/record";
import type { App } from "@/lib/state/apps/tables";
import { planPath } from "./links";
import type { PlanRow } from "./tables";

/** Spread into an act or an audit event. The title is the only typed text that the log gets. */
export function about({ plan, app }: { plan: PlanRow; app: App }): { app: App; subject: AuditEvent["subject"] } {
  return { app, subject: { label: plan.title, href: planPath(plan.id) } };
}
