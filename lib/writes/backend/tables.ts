import { bigint, pgTable, text } from "drizzle-orm/pg-core";
import { instant, jsonText } from "@/lib/platform/db/columns";
import type { Version } from "@/lib/state/apps/tables";
import type { RefusedSummary } from "./summary";

/** Who last asked for an app's lock. A lock's id is shown to everyone it blocks, so it proves nothing by itself. */
export const backendLocks = pgTable("backend_locks", {
  appId: text("app_id").primaryKey(),
  lockId: text("lock_id").notNull(),
  owner: text("owner").notNull(),
});

export const refusedWrites = pgTable("refused_writes", {
  id: text("id").primaryKey(),
  appId: text("app_id").notNull(),
  sourceId: text("source_id").notNull(),
  key: text("key").notNull(),
  name: text("name").notNull(),
  workspace: text("workspace").notNull(),
  /** Where the source keeps the refused bytes. */
  objectKey: text("object_key").notNull(),
  size: bigint("size", { mode: "number" }).notNull(),
  actorName: text("actor_name").notNull(),
  reason: text("reason").notNull(),
  /** The code of the error, such as `lock-lost`. Null where an earlier release kept only its words. */
  cause: text("cause"),
  summary: jsonText<RefusedSummary>("summary").notNull(),
  at: instant("at").notNull().defaultNow(),
  dismissedAt: instant("dismissed_at"),
});

export type RefusedWrite = typeof refusedWrites.$inferSelect;

export type ListedRefusal = RefusedWrite & {
  qualifier: string | null;
  /** The app's newest version in the index. */
  head: Pick<Version, "status" | "serial" | "resources" | "storedAt"> | null;
  locked: boolean;
};
