import { boolean, integer, pgTable, text } from "drizzle-orm/pg-core";
import type { Finding } from "@/lib/core/findings/model";
import { instant } from "@/lib/platform/db/columns";

/** One row for each app, which each check overwrites. */
export const driftChecks = pgTable("drift_checks", {
  appId: text("app_id").primaryKey(),
  checkedAt: instant("checked_at"),
  drifted: boolean("drifted").notNull().default(false),
  since: instant("since"),
  severity: text("severity").$type<Finding["severity"]>(),
  outside: integer("outside").notNull().default(0),
  unapplied: integer("unapplied"),
  accepted: integer("accepted").notNull().default(0),
  problem: text("problem"),
  dueAt: instant("due_at"),
});
