import { boolean, integer, pgTable, smallint, text } from "drizzle-orm/pg-core";
import { instant } from "@/lib/db/columns";

/** What sync still owes an app. Higher goes first, so that every head is read before any history. */
export const Work = { none: 0, history: 1, head: 2 } as const;

export const apps = pgTable("apps", {
  id: text("id").primaryKey(),
  sourceId: text("source_id").notNull(),
  key: text("key").notNull(),
  name: text("name").notNull(),
  workspace: text("workspace").notNull(),
  /** The newest entry in storage order, which may be a delete marker or unreadable. Null if nothing is left. */
  headId: text("head_id"),
  /** The newest version that could be read. */
  stateId: text("state_id"),
  /** Of the live object when last listed; null if there was none. */
  headStamp: text("head_stamp"),
  /** When the listing that this row reflects began. */
  listedAt: instant("listed_at"),
  work: smallint("work").notNull().default(Work.none),
  retryAt: instant("retry_at"),
  /** Why sync last failed to read this app's versions. */
  problem: text("problem"),
  /** Whether anything masked is stored for it yet. */
  hasContent: boolean("has_content").notNull().default(false),
  scrubsWanted: integer("scrubs_wanted").notNull().default(0),
  /** Belongs in the key of any cache of this app's masked data. */
  scrubsDone: integer("scrubs_done").notNull().default(0),
  updatedAt: instant("updated_at").notNull().defaultNow(),
});

export type App = typeof apps.$inferSelect;

/** Each person's favourite apps. */
export const pins = pgTable("pins", {
  actorId: text("actor_id").notNull(),
  appId: text("app_id").notNull(),
});
