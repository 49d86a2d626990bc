import { getTableColumns, sql } from "drizzle-orm";
import { boolean, integer, pgTable, text } from "drizzle-orm/pg-core";
import type { TypedText } from "@/lib/core/secrets/typed";
import { instant, jsonText } from "@/lib/platform/db/columns";
import type { Anchor, AppSpot, CostApproval, EarlierBody, Redaction, RequiredApprover, Verdict } from "./review-model";

export const reviews = pgTable("reviews", {
  id: integer("id").primaryKey().generatedAlwaysAsIdentity(),
  planId: text("plan_id").notNull(),
  revision: integer("revision").notNull(),
  userId: text("user_id").notNull(),
  email: text("email").notNull(),
  name: text("name").notNull(),
  verdict: text("verdict").$type<Verdict>().notNull(),
  body: text("body").$type<TypedText>().notNull(),
  redaction: jsonText<Redaction>("redaction"),
  /** It was given after a single sign-on, and so with the identity provider's groups. */
  withGroups: boolean("with_groups").notNull().default(false),
  withdrawn: boolean("withdrawn").notNull().default(false),
  /** The revision whose apply used it up. */
  spentOn: integer("spent_on"),
  /** It did not count when that apply began. */
  unused: boolean("unused").notNull().default(false),
  createdAt: instant("created_at").notNull().default(sql`clock_timestamp()`),
});

export type ReviewRow = typeof reviews.$inferSelect;

const { body: _body, redaction: _redaction, ...withoutNote } = getTableColumns(reviews);

/** All that a standing rests on. */
export const verdictColumns = withoutNote;

export type VerdictRow = Omit<ReviewRow, "body" | "redaction">;

const commentColumns = {
  id: text("id").primaryKey(),
  seq: integer("seq").notNull().generatedAlwaysAsIdentity(),
  /** The id of the thread's first comment, which alone has `resolvedBy` and says what the thread is about. */
  threadId: text("thread_id").notNull(),
  body: text("body").$type<TypedText>().notNull(),
  redaction: jsonText<Redaction>("redaction"),
  authorId: text("author_id").notNull(),
  authorName: text("author_name").notNull(),
  /** A token's name, where a token wrote it. */
  authorEmail: text("author_email").notNull(),
  earlier: jsonText<EarlierBody[]>("earlier").notNull().default([]),
  resolvedBy: text("resolved_by"),
  createdAt: instant("created_at").notNull().default(sql`clock_timestamp()`),
};

/** The table's rows that are on a plan. */
export const comments = pgTable("comments", {
  ...commentColumns,
  planId: text("plan_id").notNull(),
  revision: integer("revision").notNull(),
  /** Null for a thread on the whole plan. */
  anchor: jsonText<Anchor>("anchor"),
});

/** Its other rows, which are on a change set. */
export const setComments = pgTable("comments", {
  ...commentColumns,
  changeSetId: text("change_set_id").notNull(),
  /** The apps that the thread concerns. Null for all of the set's, those that join later included. */
  appIds: text("app_ids").array(),
  /** Null for a thread on the whole set. */
  spots: jsonText<AppSpot[]>("spots"),
});

export const anyCommentColumns = { ...getTableColumns(setComments), ...getTableColumns(comments) };

export type CommentRow = typeof comments.$inferSelect;
export type SetCommentRow = typeof setComments.$inferSelect;
export type AnyCommentRow = CommentRow | SetCommentRow;

/** A mark holds for every revision in which the change has this signature. */
export const viewedChanges = pgTable("viewed_changes", {
  planId: text("plan_id").notNull(),
  userId: text("user_id").notNull(),
  signature: text("signature").notNull(),
});

export const approvalRules = pgTable("approval_rules", {
  id: text("id").primaryKey(),
  pattern: text("pattern").notNull(),
  approvals: integer("approvals").notNull(),
  highFindingApprovals: integer("high_finding_approvals").notNull(),
  approvers: jsonText<RequiredApprover[]>("approvers").notNull(),
  requiredChecks: text("required_checks").array().notNull(),
  costApprovals: jsonText<CostApproval[]>("cost_approvals").notNull(),
  resolveThreads: boolean("resolve_threads").notNull(),
  requireGate: boolean("require_gate").notNull(),
  secondOperator: boolean("second_operator").notNull(),
  vouchedAuthor: boolean("vouched_author").notNull(),
});

export type ApprovalRule = typeof approvalRules.$inferSelect;
