import { boolean, integer, pgTable, text } from "drizzle-orm/pg-core";
import type { Instance } from "@/lib/core/terraform/model";
import { instant, jsonText } from "@/lib/platform/db/columns";
import type { AppAnomaly } from "./app-anomalies";

/** Instances of managed resources, by name. */
export type Holdings = Record<"provider" | "type" | "module", [name: string, count: number][]>;

/** What was last derived from each app. */
export const estateApps = pgTable("estate_apps", {
  appId: text("app_id").primaryKey(),
  /** Of the app's row at that time. */
  stamp: text("stamp").notNull(),
  /** The version that `estateResources` holds. Null when the app is deleted, or nothing of it could be read. */
  stateId: text("state_id"),
  scrubsDone: integer("scrubs_done").notNull(),
  inventory: jsonText<Holdings>("inventory").notNull(),
  anomalies: jsonText<AppAnomaly[]>("signs").notNull(),
});

/** The instances that apps hold now. Those of the past are only in `instances`. */
export const estateResources = pgTable("estate_resources", {
  appId: text("app_id").notNull(),
  id: text("id").notNull(),
  /** Repeated here so that a search can read its results in order. */
  appKey: text("app_key").notNull(),
  /** The MD5 of the masked body, which shows whether a scrub touched it. */
  bodyHash: text("body_hash").notNull(),
  address: text("address").notNull(),
  /** Empty for a current object. */
  deposed: text("deposed").notNull(),
  module: text("module").notNull(),
  mode: text("mode").$type<Instance["mode"]>().notNull(),
  type: text("type").notNull(),
  provider: text("provider").notNull(),
  tainted: boolean("tainted").notNull(),
  /** A keyed hash of `realObject`. */
  object: text("object"),
  /** See `searchText`. */
  text: text("text").notNull(),
  /** See `wholeValueHashes`. */
  wholes: integer("wholes").array().notNull(),
});

/** A team record: it survives a rebuild of the index, and so do the ids of anomalies. */
export const anomalyDismissals = pgTable("anomaly_dismissals", {
  id: text("id").primaryKey(),
  actorName: text("actor_name").notNull(),
  at: instant("at").notNull().defaultNow(),
});
