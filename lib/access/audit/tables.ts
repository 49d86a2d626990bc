import { bigint, pgTable, text } from "drizzle-orm/pg-core";
import type { Typed } from "@/lib/core/secrets/typed";
import { instant, jsonText } from "@/lib/platform/db/columns";

export const outcomes = ["ok", "refused", "failed"] as const;
export type Outcome = (typeof outcomes)[number];

export const auditEntries = pgTable("audit_entries", {
  seq: bigint("seq", { mode: "number" }).primaryKey(),
  at: instant("at").notNull(),
  actorKind: text("actor_kind").notNull(),
  actorId: text("actor_id").notNull(),
  actorName: text("actor_name").notNull(),
  ip: text("ip"),
  userAgent: text("user_agent"),
  action: text("action").notNull(),
  outcome: text("outcome").$type<Outcome>().notNull(),
  phrase: text("phrase").notNull(),
  appId: text("app_id"),
  appKey: text("app_key"),
  appName: text("app_name"),
  subjectLabel: text("subject_label"),
  subjectHref: text("subject_href"),
  /** JSON, kept as the very text that was hashed. */
  details: text("details").notNull(),
  hash: text("hash").notNull(),
  /** Of the hash. Null in entries from before they were signed. */
  signature: text("signature"),
});

export type AuditEntry = typeof auditEntries.$inferSelect;

/** Shown in place of an entry's subject, and among its details. */
export interface EntryTexts {
  subject?: string;
  details?: Record<string, string>;
}

/** Typed text that has no other home. It is outside the chain, so that a scrub can change it. */
export const auditTexts = pgTable("audit_texts", {
  seq: bigint("seq", { mode: "number" }).primaryKey(),
  appId: text("app_id"),
  texts: jsonText<Typed<EntryTexts>>("texts").notNull(),
});
