import { pgTable, text } from "drizzle-orm/pg-core";
import type { Permission, Role } from "@/lib/auth/access";
import { instant, jsonText } from "@/lib/db/columns";

export const tokens = pgTable("tokens", {
  id: text("id").primaryKey(),
  name: text("name").notNull(),
  hash: text("hash").notNull(),
  /** The last characters, to tell which token a pipeline holds. */
  hint: text("hint").notNull(),
  role: text("role").$type<Role>(),
  scopes: jsonText<Permission[]>("scopes").notNull(),
  /** The person who made it, directly or through another token. */
  ownerId: text("owner_id"),
  createdBy: text("created_by").notNull(),
  createdAt: instant("created_at").notNull().defaultNow(),
  expiresAt: instant("expires_at").notNull(),
  revokedAt: instant("revoked_at"),
  lastUsedAt: instant("last_used_at"),
});

export type Token = typeof tokens.$inferSelect;
