import { pgTable, text } from "drizzle-orm/pg-core";
import { instant } from "@/lib/db/columns";

/**
 * States that Statehouse itself stores. The row is written before the object and found by its content, so that sync
 * knows the verified author whenever it meets the version.
 */
export const ownWrites = pgTable("own_writes", {
  appId: text("app_id").notNull(),
  contentDigest: text("content_digest").notNull(),
  kind: text("kind").$type<"rollback" | "backend" | "import">().notNull(),
  actorId: text("actor_id").notNull(),
  actorName: text("actor_name").notNull(),
  reason: text("reason"),
  /** For a rollback: the version whose content this is, and the head it replaced. */
  restoredVersionId: text("restored_version_id"),
  replacedVersionId: text("replaced_version_id"),
  at: instant("at").notNull().defaultNow(),
});

export type OwnWrite = typeof ownWrites.$inferSelect;
