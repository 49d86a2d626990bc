import { sql } from "drizzle-orm";
import { boolean, integer, pgTable, text } from "drizzle-orm/pg-core";
import type { TypedText } from "@/lib/core/secrets/typed";
import { instant } from "@/lib/platform/db/columns";

/** The plans of one pull request or ref. Its row is locked after an app's and before any plan's. */
export const changeSets = pgTable("change_sets", {
  id: text("id").primaryKey(),
  /** Empty when the repository is not known. */
  repositoryKey: text("repository_key").notNull(),
  repository: text("repository"),
  ref: text("ref").$type<TypedText>().notNull(),
  pullRequest: integer("pull_request"),
  /** Of the latest submit. The next three are about this commit. */
  commit: text("commit"),
  complete: boolean("complete").notNull().default(false),
  failedFiles: integer("failed_files").notNull().default(0),
  begunAt: instant("begun_at").notNull().default(sql`clock_timestamp()`),
  /** This and the next two are as the forge said at `checkedAt`. */
  headCommit: text("head_commit"),
  merged: boolean("merged").notNull().default(false),
  mergeCommit: text("merge_commit"),
  checkedAt: instant("checked_at"),
  /** Of all that its status and comment on the forge were last worked out from. */
  publishedStamp: text("published_stamp"),
  closedAt: instant("closed_at"),
  /** The later set that has taken over its ref. */
  succeededBy: text("succeeded_by"),
  createdAt: instant("created_at").notNull().defaultNow(),
  updatedAt: instant("updated_at").notNull().default(sql`clock_timestamp()`),
});

export type ChangeSetRow = typeof changeSets.$inferSelect;

export type NewsEvent = "review-wanted" | "applied";

/** What has happened to a set's plans, and waits to be told in one message. */
export const changeSetNews = pgTable("change_set_news", {
  changeSetId: text("change_set_id").notNull(),
  event: text("event").$type<NewsEvent>().notNull(),
  planId: text("plan_id").notNull(),
  dueAt: instant("due_at").notNull(),
});
