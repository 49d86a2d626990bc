import { sql } from "drizzle-orm";
import { boolean, doublePrecision, integer, pgTable, text } from "drizzle-orm/pg-core";
import type { CheckResult, CheckTool, CostDetail } from "@/lib/core/checks/model";
import type { Typed, TypedText } from "@/lib/core/secrets/typed";
import { instant, jsonText } from "@/lib/platform/db/columns";

/** Written only with the plan's row locked, and only for its latest revision. */
export const planChecks = pgTable("plan_checks", {
  planId: text("plan_id").notNull(),
  revision: integer("revision").notNull(),
  name: text("name").notNull(),
  tool: text("tool").$type<CheckTool>().notNull(),
  /** These count every result, also those beyond what `results` keeps. */
  failed: integer("failed").notNull(),
  warned: integer("warned").notNull(),
  /** Null where the tool does not say. */
  passed: integer("passed"),
  /** A keyed hash of each failure before it was masked, so that masking it further does not lapse a waiver. */
  failures: jsonText<string[]>("failures").notNull(),
  results: jsonText<Typed<CheckResult[]>>("results").notNull(),
  monthlyCost: doublePrecision("monthly_cost"),
  currency: text("currency"),
  costs: jsonText<Typed<CostDetail>>("costs"),
  /** The revision that the report came with, if that is an earlier one that proposed the same. */
  carriedFrom: jsonText<{ planId: string; revision: number }>("carried_from"),
  /** Null for the server's own. */
  attachedBy: text("attached_by"),
  attachedAt: instant("attached_at").notNull().default(sql`clock_timestamp()`),
  /** The waiver that covers all its failures. */
  waiverId: integer("waiver_id"),
});

export type CheckRow = typeof planChecks.$inferSelect;

export const checkWaivers = pgTable("check_waivers", {
  id: integer("id").primaryKey().generatedAlwaysAsIdentity(),
  planId: text("plan_id").notNull(),
  revision: integer("revision").notNull(),
  name: text("name").notNull(),
  /** The check's, when it was waived. */
  failures: jsonText<string[]>("failures").notNull(),
  reason: text("reason").$type<TypedText>().notNull(),
  userId: text("user_id").notNull(),
  email: text("email").notNull(),
  userName: text("user_name").notNull(),
  withdrawn: boolean("withdrawn").notNull().default(false),
  createdAt: instant("created_at").notNull().default(sql`clock_timestamp()`),
});
