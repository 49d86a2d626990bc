import { boolean, integer, pgTable, text } from "drizzle-orm/pg-core";
import { among, instant, jsonText } from "@/lib/platform/db/columns";
import type { Queryable } from "@/lib/platform/db/database";
import type { Difference, ReviewOutcome } from "./outcomes";

/** One row for each state version seen. A team record: it names the plan as it was at the time, and outlives the index. */
export const versionReviews = pgTable("version_reviews", {
  versionId: text("version_id").primaryKey(),
  appId: text("app_id").notNull(),
  storedAt: instant("stored_at").notNull(),
  outcome: text("outcome").$type<ReviewOutcome>().notNull(),
  applyId: text("apply_id"),
  planId: text("plan_id"),
  revision: integer("revision"),
  planTitle: text("plan_title"),
  planAuthor: text("plan_author"),
  approvers: jsonText<string[]>("approvers").notNull().default([]),
  /** Recognised by its content, since `statehouse plan apply` did not run it. */
  aroundGate: boolean("around_gate").notNull().default(false),
  /** The version that the plan started from. */
  baseVersionId: text("base_version_id"),
  /** The gravest few. `differenceCount` counts them all, except those that are only `filled-in` or `rewritten`. */
  differences: jsonText<Difference[]>("differences").notNull().default([]),
  differenceCount: integer("difference_count").notNull().default(0),
});

export type VersionReview = typeof versionReviews.$inferSelect;

/** When Statehouse first knew each source. Older versions are history that nobody could have reviewed here. */
export const watchedSources = pgTable("watched_sources", {
  sourceId: text("source_id").primaryKey(),
  since: instant("since").notNull().defaultNow(),
});

/** By version id. A version that sync has not settled yet has none. */
export async function reviewsOf(db: Queryable, versionIds: readonly string[]): Promise<Map<string, VersionReview>> {
  const rows = await db.select().from(versionReviews).where(among(versionReviews.versionId, versionIds));
  return new Map(rows.map((row) => [row.versionId, row]));
}
