import { sql } from "drizzle-orm";
import { boolean, integer, pgTable, text } from "drizzle-orm/pg-core";
import type { Typed, TypedText } from "@/lib/core/secrets/typed";
import { bytes, instant, jsonText } from "@/lib/platform/db/columns";
import type { DriftedAttribute, Severity } from "./model";
import type { Aside, Problem } from "./reading/model";
import type { Verdicts } from "./reading/verdicts";

export interface CheckOrigin {
  ref?: string;
  commit?: string;
  ciUrl?: string;
}

/** One row for each app, which each check overwrites. Whatever changes it or the app's acceptances locks it first. */
export const driftChecks = pgTable("drift_checks", {
  appId: text("app_id").primaryKey(),
  /** When the newest plan that told anything was made. Null while none has. */
  checkedAt: instant("checked_at"),
  drifted: boolean("drifted").notNull().default(false),
  since: instant("since"),
  severity: text("severity").$type<Severity>(),
  outside: integer("outside").notNull().default(0),
  unapplied: integer("unapplied"),
  accepted: integer("accepted").notNull().default(0),
  /** Of a plan that is newer than the last whole one. */
  problem: text("problem").$type<Problem>(),
  problemAt: instant("problem_at"),
  /** Null while no check is expected. */
  dueAt: instant("due_at"),
  /** Rises whenever what was found is stored again. */
  revision: integer("revision").notNull().default(0),
  /** The head that the last whole plan was made against. Null if that was already behind. */
  versionId: text("version_id"),
  /** When the last whole plan was made. */
  completeAt: instant("complete_at"),
  /** The latest days with a whole plan, counted from 1970. */
  days: integer("days").array().notNull().default([]),
  everyHours: integer("every_hours"),
  expected: boolean("expected").notNull().default(true),
  toldOverdue: boolean("told_overdue").notNull().default(false),
  /** Names a state and providers whose every refresh reports something, so a plan that reports nothing skipped it. */
  refreshProof: text("refresh_proof"),
  submittedBy: text("submitted_by"),
  origin: jsonText<Typed<CheckOrigin>>("origin"),
  attributes: jsonText<DriftedAttribute[]>("attributes").notNull().default([]),
  /** The ids of those that were not accepted when people were last told. */
  counted: jsonText<string[]>("counted").notNull().default([]),
  aside: jsonText<Aside[]>("aside").notNull().default([]),
  /** What the last normal plan would do with each drifted value. */
  verdicts: jsonText<Verdicts>("verdicts").notNull().default({}),
  /** Those in `plan`, so that a new provider schema finds it. */
  resourceTypes: text("resource_types").array().notNull().default([]),
  /** A masked plan with nothing but the drift that counts, and the changes that are not yet applied. */
  plan: bytes("plan"),
  outsideDiff: bytes("outside_diff"),
  unappliedDiff: bytes("unapplied_diff"),
});

export type DriftRow = typeof driftChecks.$inferSelect;

/** A row goes when it ends or is withdrawn, and when its attribute's drift does. The audit log keeps the story. */
export const driftAcceptances = pgTable("drift_acceptances", {
  appId: text("app_id").notNull(),
  attributeId: text("attribute_id").notNull(),
  reason: text("reason").$type<TypedText>().notNull(),
  until: instant("until").notNull(),
  acceptedBy: text("accepted_by").notNull(),
  acceptedAt: instant("accepted_at").notNull().default(sql`clock_timestamp()`),
});

export type Acceptance = typeof driftAcceptances.$inferSelect;
