import { pgTable, text } from "drizzle-orm/pg-core";
import type { TypedText } from "@/lib/core/secrets/typed";
import { instant } from "@/lib/platform/db/columns";

/** States that were deleted on purpose though they held resources. A team record. */
export const meantDeletions = pgTable("meant_deletions", {
  appId: text("app_id").notNull(),
  /** The last version that could be read. */
  stateId: text("state_id").notNull(),
  /** The delete marker or empty object, if the bucket kept one. Another one is another deletion. */
  markerId: text("marker_id"),
  reason: text("reason").$type<TypedText>().notNull(),
  actorName: text("actor_name").notNull(),
  at: instant("at").notNull().defaultNow(),
});
