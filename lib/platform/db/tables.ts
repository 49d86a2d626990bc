import { pgTable, text } from "drizzle-orm/pg-core";
import { instant } from "./columns";

/** Single values that belong to the installation, such as the wrapped hash key. */
export const installation = pgTable("installation", {
  name: text("name").primaryKey(),
  value: text("value").notNull(),
});

export const leases = pgTable("leases", {
  name: text("name").primaryKey(),
  holder: text("holder").notNull(),
  expiresAt: instant("expires_at").notNull(),
});
