import { bigint, boolean, integer, pgTable, text } from "drizzle-orm/pg-core";
import { instant, jsonText } from "@/lib/platform/db/columns";
import type { Notice, NotificationEvent, WebhookFormat } from "./events";

export const webhooks = pgTable("webhooks", {
  id: text("id").primaryKey(),
  name: text("name").notNull(),
  format: text("format").$type<WebhookFormat>().notNull(),
  /** All that is ever shown of the address, since a Slack address is itself the credential. */
  host: text("host").notNull(),
  sealedUrl: text("sealed_url").notNull(),
  sealedSecret: text("sealed_secret").notNull(),
  events: jsonText<NotificationEvent[]>("events").notNull(),
  appPattern: text("app_pattern").notNull(),
  enabled: boolean("enabled").notNull().default(true),
  createdAt: instant("created_at").notNull().defaultNow(),
});

export type Webhook = typeof webhooks.$inferSelect;

export const deliveries = pgTable("webhook_deliveries", {
  id: text("id").primaryKey(),
  seq: bigint("seq", { mode: "number" }).generatedAlwaysAsIdentity(),
  webhookId: text("webhook_id").notNull(),
  notice: jsonText<Notice>("notice").notNull(),
  state: text("state").$type<"queued" | "delivered" | "failed">().notNull().default("queued"),
  attempts: integer("attempts").notNull().default(0),
  /** How many an admin asked for. They use up none of the waits. */
  retries: integer("retries").notNull().default(0),
  /** An attempt has begun and not ended. */
  claimed: boolean("claimed").notNull().default(false),
  /** Moved ahead by whoever claims it, so that a replica that dies mid-request only delays it. */
  dueAt: instant("due_at").notNull().defaultNow(),
  /** How the last attempt ended. */
  result: text("result"),
  createdAt: instant("created_at").notNull().defaultNow(),
});

export type Delivery = typeof deliveries.$inferSelect;
