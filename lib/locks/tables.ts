import { pgTable, text } from "drizzle-orm/pg-core";
import { instant, jsonText } from "@/lib/db/columns";
import type { LockInfo } from "@/lib/storage/locks/lock-info";
import type { StateLock } from "@/lib/storage/locks/state-lock";

export type LockHolder = Pick<LockInfo, "id" | "who" | "operation" | "info" | "version">;

/** The locks held at the last pass. A key can be locked before it has any state, so a row need not have an app. */
export const locks = pgTable("locks", {
  sourceId: text("source_id").notNull(),
  /** The state's key. */
  key: text("key").notNull(),
  kind: text("kind").$type<StateLock["kind"]>().notNull(),
  stamp: text("stamp").notNull(),
  holder: jsonText<LockHolder>("holder").notNull(),
  since: instant("since").notNull(),
});

export type HeldLockRow = typeof locks.$inferSelect;
