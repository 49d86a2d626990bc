import { integer, pgTable, text } from "drizzle-orm/pg-core";
import type { ForgeKind } from "@/lib/core/repository/kinds";
import { instant, jsonText } from "@/lib/platform/db/columns";
import type { StatusState, WantedState } from "./clients/model";

export const forges = pgTable("forges", {
  id: text("id").primaryKey(),
  kind: text("kind").$type<ForgeKind>().notNull(),
  url: text("url").notNull(),
  sealedToken: text("sealed_token").notNull(),
  /** A rate limit, which every replica obeys. */
  pausedUntil: instant("paused_until"),
  createdAt: instant("created_at").notNull().defaultNow(),
});

export type Forge = typeof forges.$inferSelect;

export interface PostedComment {
  /** The repository's key and the pull request's number. */
  place: string;
  /** Starts the comment, so that it is found again if the answer to its creation is lost. */
  marker: string;
  /** Null until the forge has confirmed it. */
  id: string | null;
  digest: string | null;
}

export interface Published {
  state: WantedState;
  commit: string;
  at: string;
}

/** What each subject wants shown, and how far that has got. */
export const publications = pgTable("forge_publications", {
  subject: text("subject").primaryKey(),
  repository: text("repository").notNull(),
  pullRequest: integer("pull_request"),
  commit: text("commit").notNull(),
  state: text("state").$type<WantedState>().notNull(),
  description: text("description").notNull(),
  url: text("url").notNull(),
  comment: text("comment"),
  wantedAt: instant("wanted_at").notNull().defaultNow(),
  /** Goes up whenever it is queued, so that work on an older wish cannot take it off the queue. */
  version: integer("version").notNull().default(1),
  dueAt: instant("due_at"),
  attempts: integer("attempts").notNull().default(0),
  forgeId: text("forge_id"),
  /** Where `repository` was found, so that a bare name keeps its forge when a second one is connected. */
  address: text("address"),
  postedComment: jsonText<PostedComment>("posted_comment"),
  published: jsonText<Published>("published"),
  publishedVersion: integer("published_version"),
  problem: text("problem"),
  failedAt: instant("failed_at"),
});

export type Publication = typeof publications.$inferSelect;

/** What stands on the forge. A commit has one status, however many subjects name it. */
export const statuses = pgTable("forge_statuses", {
  id: text("id").primaryKey(),
  /** Whose result it shows, and who must come back to it on moving to another commit. */
  subject: text("subject").notNull(),
  address: text("address").notNull(),
  pullRequest: integer("pull_request"),
  commit: text("commit").notNull(),
  url: text("url").notNull(),
  /** Both are null from before a post until its answer, and stay so if none comes. */
  state: text("state").$type<StatusState>(),
  digest: text("digest"),
  posts: integer("posts").notNull().default(0),
  repeatsLeft: integer("repeats_left").notNull().default(0),
  repeatAt: instant("repeat_at"),
});

export type PostedStatus = typeof statuses.$inferSelect;
