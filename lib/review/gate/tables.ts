import { boolean, integer, pgTable, text } from "drizzle-orm/pg-core";
import type { ApplyError, StepCounts } from "@/lib/core/applies/model";
import type { Actor } from "@/lib/core/permissions/access";
import { instant, jsonText } from "@/lib/platform/db/columns";

/** One run of `statehouse plan apply`. */
export const applies = pgTable("applies", {
  id: text("id").primaryKey(),
  planId: text("plan_id").notNull(),
  revision: integer("revision").notNull(),
  appId: text("app_id").notNull(),
  /** The head when it began; null if there was no state. */
  baseVersionId: text("base_version_id"),
  fileSha256: text("file_sha256").notNull(),
  approvers: jsonText<string[]>("approvers").notNull(),
  actor: jsonText<Actor>("actor").notNull(),
  credentialDigest: text("credential_digest").notNull(),
  /** `lost` fell silent. Its plan is failed, but the job may yet report. `not-run` gave its approval back. */
  state: text("state").$type<"running" | "succeeded" | "failed" | "lost" | "not-run">().notNull(),
  exitCode: integer("exit_code"),
  problem: text("problem"),
  /** The tool's first error, masked, in one line of plain text. Null if the job sent none: `problem` then says most. */
  firstError: text("first_error"),
  startedAt: instant("started_at").notNull().defaultNow(),
  heardAt: instant("heard_at").notNull().defaultNow(),
  endedAt: instant("ended_at"),
  /** The bucket has been read since it ended, and `lastVersionId` was the head. */
  bounded: boolean("bounded").notNull().default(false),
  lastVersionId: text("last_version_id"),
  /** Its versions have had their final verdict. */
  judged: boolean("judged").notNull().default(false),
});

export type Apply = typeof applies.$inferSelect;

/** What the job has said of its apply. Earlier clients say nothing. */
export const applyReports = pgTable("apply_reports", {
  applyId: text("apply_id").primaryKey(),
  sequence: integer("sequence").notNull().default(0),
  /** A letter for each of the stored plan's changes. Null, as is `counts`, until the tool has named a resource. */
  states: text("states"),
  counts: jsonText<StepCounts>("counts"),
  /** When each began, in milliseconds by a server's clock. */
  running: jsonText<{ change: number; since: number }[]>("running").notNull().default([]),
  /** `states` came with the outcome, so nothing happened after it. */
  complete: boolean("complete").notNull().default(false),
  errors: jsonText<ApplyError[]>("errors").notNull().default([]),
  /** With those that were left out. */
  errorCount: integer("error_count").notNull().default(0),
});

export type ApplyReportRow = typeof applyReports.$inferSelect;
