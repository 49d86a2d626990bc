import { type AnyColumn, type SQL, sql } from "drizzle-orm";
import { integer, pgTable, text } from "drizzle-orm/pg-core";
import type { TypedText } from "@/lib/core/secrets/typed";
import { instant } from "@/lib/platform/db/columns";

/** Why an unreviewed change was made. A team record. The change stays unreviewed. */
export const explanations = pgTable("explanations", {
  /** A version's id, or a `removalId`. */
  changeId: text("change_id").primaryKey(),
  appId: text("app_id").notNull(),
  /** Each change of its text adds one, and a sign-off names the one that was read. */
  revision: integer("revision").notNull(),
  reason: text("reason").$type<TypedText>().notNull(),
  ticket: text("ticket").$type<TypedText>(),
  explainedBy: text("explained_by").notNull(),
  explainedAt: instant("explained_at").notNull(),
  /** The ids of all who wrote any revision of it. None of them can sign it off. */
  authors: text("authors").array().notNull(),
  signedOffBy: text("signed_off_by"),
  signedOffAt: instant("signed_off_at"),
});

export type ExplanationRow = typeof explanations.$inferSelect;

const REMOVAL_PREFIX = "removal-";

/** A removed head is no version, so it goes by the number of its `state.remove` entry in the audit log. */
export function removalId(seq: AnyColumn | SQL): SQL<string> {
  return sql`(${REMOVAL_PREFIX}::text || ${seq})`;
}
