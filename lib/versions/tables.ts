import { bigint, boolean, integer, numeric, pgTable, text } from "drizzle-orm/pg-core";
import { bytes, instant, jsonText } from "@/lib/db/columns";
import type { Action, Counts } from "@/lib/diff/model";
import type { Check, Instance, Output, StateHeader } from "@/lib/terraform/model";

/** `empty` is an object of no bytes, `encrypted` one whose passphrase is missing or wrong, `deleted` a delete marker. */
export type VersionStatus = "pending" | "indexed" | "unreadable" | "encrypted" | "empty" | "deleted";

/** From the lock that was held at the time, so only as true as the client made it. */
export interface Writer {
  who: string;
  operation: string;
  lockId: string;
}

/** Against the readable version before. */
export interface Summary extends Counts {
  move: number;
  /** Changed data sources, which Terraform's totals leave out. */
  data: number;
  outputs: number;
}

export const versions = pgTable("versions", {
  id: text("id").primaryKey(),
  appId: text("app_id").notNull(),
  /** Storage order: higher is newer. It may be renumbered, so never keep it elsewhere. */
  position: integer("position").notNull(),
  storageVersionId: text("storage_version_id").notNull(),
  etag: text("etag").notNull(),
  size: bigint("size", { mode: "number" }).notNull(),
  storedAt: instant("stored_at").notNull(),
  status: text("status").$type<VersionStatus>().notNull(),
  /** The bucket no longer has it. What was indexed stays. */
  gone: boolean("gone").notNull().default(false),
  problem: text("problem"),
  serial: numeric("serial", { mode: "number" }),
  lineage: text("lineage"),
  terraformVersion: text("terraform_version"),
  format: text("format").$type<StateHeader["format"]>(),
  encrypted: boolean("encrypted").notNull().default(false),
  /** Instances, data sources included. */
  resources: integer("resources"),
  /** `contentDigest` of its bytes. */
  contentDigest: text("content_digest"),
  /** The `.tflock` version that was on top when it was written. */
  lockVersionId: text("lock_version_id"),
  writer: jsonText<Writer>("writer"),
  /** The masking rules have changed since it was read. */
  reread: boolean("reread").notNull().default(false),
  comparedTo: text("compared_to"),
  summary: jsonText<Summary>("summary"),
  /** It has been summarised and reported as a write. */
  settled: boolean("settled").notNull().default(false),
});

export type Version = typeof versions.$inferSelect;

export const versionContents = pgTable("version_contents", {
  versionId: text("version_id").primaryKey(),
  /** Its instances' ids in address order, packed by `packDigests`. */
  manifest: bytes("manifest").notNull(),
  /** Names the masking rules that its outputs and checks were read under. */
  rules: text("rules").notNull(),
  outputs: jsonText<Output[]>("outputs").notNull(),
  checks: jsonText<Check[]>("checks").notNull(),
});

/** Each distinct instance of an app, once. */
export const instances = pgTable("instances", {
  appId: text("app_id").notNull(),
  id: text("id").notNull(),
  address: text("address").notNull(),
  deposed: text("deposed"),
  module: text("module").notNull(),
  mode: text("mode").$type<Instance["mode"]>().notNull(),
  type: text("type").notNull(),
  name: text("name").notNull(),
  provider: text("provider").notNull(),
  tainted: boolean("tainted").notNull(),
  /** Names the masking rules it was read under. */
  rules: text("rules").notNull(),
  /** The masked `Instance` as JSON, left as text so that workers do the parsing. */
  body: text("body").notNull(),
});

/** What each version changed from the readable one before: the source of a resource's own history. */
export const versionChanges = pgTable("version_changes", {
  versionId: text("version_id").notNull(),
  appId: text("app_id").notNull(),
  /** Indexed as `md5(address)`, since an address can outgrow an index row. */
  address: text("address").notNull(),
  deposed: text("deposed"),
  previousAddress: text("previous_address"),
  action: text("action").$type<Action>().notNull(),
  beforeId: text("before_id"),
  afterId: text("after_id"),
});
