import { bigint, pgTable, text } from "drizzle-orm/pg-core";
import type { Action, Counts } from "@/lib/core/diff/model";
import { instant, jsonText } from "@/lib/platform/db/columns";

/** Who last asked for an app's lock. A lock's id is shown to everyone it blocks, so it proves nothing by itself. */
export const backendLocks = pgTable("backend_locks", {
  appId: text("app_id").primaryKey(),
  lockId: text("lock_id").notNull(),
  owner: text("owner").notNull(),
});

/** Holds no attribute value, and no instance key, since one may be a secret. */
export interface RefusedSummary {
  serial: number | null;
  /** Null if the file cannot be read. */
  resources: number | null;
  /** Against what was stored at the time. Null if either side cannot be read. */
  counts: Counts | null;
  changes: { action: Action; resource: string; instances: number }[];
  changesLeftOut: number;
  problem: string | null;
}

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
  summary: jsonText<RefusedSummary>("summary").notNull(),
  at: instant("at").notNull().defaultNow(),
  dismissedAt: instant("dismissed_at"),
});

export type RefusedWrite = typeof refusedWrites.$inferSelect;

export type ListedRefusal = RefusedWrite & { qualifier: string | null };
