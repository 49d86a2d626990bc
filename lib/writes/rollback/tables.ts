import { bigint, boolean, integer, pgTable, text } from "drizzle-orm/pg-core";
import type { TypedText } from "@/lib/core/secrets/typed";
import { instant, jsonText } from "@/lib/platform/db/columns";
import type { Context } from "@/lib/platform/runtime/context";
import type { App } from "@/lib/state/apps/tables";
import type { Risk, RollbackStatus } from "./model";

/** Enough of a request for recovery to complete its audit record. */
export type Participant = Pick<Context, "actor" | "origin">;

export const rollbacks = pgTable("rollbacks", {
  id: text("id").primaryKey(),
  appId: text("app_id").notNull(),
  /** A copy, so that recovery can release the locks while the index is being rebuilt. */
  app: jsonText<Pick<App, "id" | "sourceId" | "key" | "name" | "workspace" | "qualifier">>("app").notNull(),
  toVersionId: text("to_version_id").notNull(),
  toLabel: text("to_label").notNull(),
  /** Null for a whole rollback. Otherwise it alone decides what is restored: see `keptForm`. */
  selection: jsonText<string[]>("selection"),
  /** The same for people to read, under the field name that masking knows for addresses. */
  ticked: jsonText<{ address: TypedText[] }>("ticked"),
  restoredCount: integer("restored_count"),
  expectedHead: text("expected_head"),
  reason: text("reason").$type<TypedText>().notNull(),
  accepted: jsonText<Risk[]>("accepted").notNull(),
  requesterId: text("requester_id").notNull(),
  requester: jsonText<Participant>("requester").notNull(),
  confirmer: jsonText<Participant>("confirmer"),
  idempotencyKey: text("idempotency_key"),
  status: text("status").$type<RollbackStatus>().notNull(),
  /** Stored before any lock is taken, so that recovery knows which lock is ours. */
  lockId: text("lock_id").notNull(),
  serial: bigint("serial", { mode: "number" }),
  /** Of the bytes to be written. While it is null, nothing can have been. */
  contentDigest: text("content_digest"),
  /** The trace that this write leaves where Terraform has left none, which must not pass for one of Terraform's. */
  ownTrace: text("unlocked_digest"),
  /** The version that was written. */
  versionId: text("version_id"),
  problem: text("problem"),
  /** The outcome, the digest or the release of the locks is still owed. */
  unsettled: boolean("unsettled").notNull().default(false),
  /** A put that got no answer may land late, so the key is watched until then. */
  watchUntil: instant("watch_until"),
  createdAt: instant("created_at").notNull().defaultNow(),
});

export type Rollback = typeof rollbacks.$inferSelect;
