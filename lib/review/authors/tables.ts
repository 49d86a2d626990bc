import { boolean, integer, pgTable, text } from "drizzle-orm/pg-core";

/** Who a revision was said to be by. Accounts are looked up at each read, so an alias that is added later counts. */
export const revisionAuthors = pgTable("revision_authors", {
  planId: text("plan_id").notNull(),
  revision: integer("revision").notNull(),
  /** The main author is 0. */
  position: integer("position").notNull(),
  /** A handle. Null where a token named nobody. */
  name: text("name"),
  spellings: text("spellings").array().notNull(),
  /** Beside the main author only. They count as an author for as long as that matches no account. */
  tokenOwnerId: text("token_owner_id"),
  /** The forge says that they opened the pull request which the submitting job ran for. */
  vouched: boolean("vouched").notNull().default(false),
});

export type AuthorRow = typeof revisionAuthors.$inferSelect;
