import { sql } from "drizzle-orm";
import { integer, pgTable, text } from "drizzle-orm/pg-core";
import { instant } from "@/lib/platform/db/columns";
import type { Asked, DriftNews, NotificationKind, ToldVerdict } from "./kinds";

/** It holds no typed text, so redaction and later masking have no copy to reach. */
export const notifications = pgTable("notifications", {
  id: text("id").primaryKey(),
  userId: text("user_id").notNull(),
  kind: text("kind").$type<NotificationKind>().notNull(),
  /** A name to show. */
  actor: text("actor"),
  /** It is shown only while its reader may see one of these, and then tells only of those. */
  planIds: text("plan_ids").array().notNull(),
  /** Set where the act was on a whole set. */
  changeSetId: text("change_set_id"),
  commentId: text("comment_id"),
  /** The verdict's rows, which hold its note. */
  reviewIds: integer("review_ids").array().notNull().default([]),
  verdict: text("verdict").$type<ToldVerdict>(),
  asked: text("asked").$type<Asked>(),
  /** In place of plans, for news of an app's drift. */
  appId: text("app_id"),
  news: text("news").$type<DriftNews>(),
  createdAt: instant("created_at").notNull().default(sql`clock_timestamp()`),
  readAt: instant("read_at"),
});

export type NotificationRow = typeof notifications.$inferSelect;

/** Without a row, a person has every kind by mail. */
export const mailPreferences = pgTable("mail_preferences", {
  userId: text("user_id").primaryKey(),
  muted: text("muted").array().$type<NotificationKind[]>().notNull(),
});
