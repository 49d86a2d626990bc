import { bigint, boolean, integer, numeric, pgTable, smallint, text } from "drizzle-orm/pg-core";
import type { Action, Counts } from "@/lib/core/diff/model";
import type { Check, Instance, Output, StateHeader } from "@/lib/core/terraform/model";
import type { UnreadableCode } from "@/lib/core/terraform/unreadable";
import { bytes, instant, jsonText } from "@/lib/platform/db/columns";
import type { LockInfo } from "@/lib/platform/storage/port/lock-info";
import type { LockKind } from "@/lib/platform/storage/port/locks";

/** What sync still owes an app. Higher goes first, so that every head is read before any history. */
export const Work = { none: 0, history: 1, head: 2 } as const;

/** What is stored masked for an app. Each is sketched and scrubbed by itself. */
export const Part = { versions: 1, plans: 2, typedText: 4 } as const;
export type Part = (typeof Part)[keyof typeof Part];
export const EVERY_PART = Part.versions | Part.plans | Part.typedText;

export const apps = pgTable("apps", {
  id: text("id").primaryKey(),
  sourceId: text("source_id").notNull(),
  key: text("key").notNull(),
  name: text("name").notNull(),
  workspace: text("workspace").notNull(),
  /** See `appLabel`. */
  qualifier: text("qualifier"),
  /** The newest entry in storage order, which may be a delete marker or unreadable. Null if nothing is left. */
  headId: text("head_id"),
  /** The newest version that could be read. */
  stateId: text("state_id"),
  /** Of the live object when last listed; null if there was none. */
  headStamp: text("head_stamp"),
  /** When the listing that this row reflects began. */
  listedAt: instant("listed_at"),
  work: smallint("work").notNull().default(Work.none),
  retryAt: instant("retry_at"),
  /** Why sync last failed to read this app's versions. */
  problem: text("problem"),
  /** The sum of each `Part` that is owed a scrub. */
  scrubParts: smallint("scrub_parts").notNull().default(0),
  scrubsWanted: integer("scrubs_wanted").notNull().default(0),
  /** Belongs in the key of any cache of this app's masked data. */
  scrubsDone: integer("scrubs_done").notNull().default(0),
  updatedAt: instant("updated_at").notNull().defaultNow(),
});

export type App = typeof apps.$inferSelect;

/** Each person's favourite apps. */
export const pins = pgTable("pins", {
  actorId: text("actor_id").notNull(),
  appId: text("app_id").notNull(),
});

export type LockHolder = Pick<LockInfo, "id" | "storeId" | "who" | "operation" | "info" | "version">;

/** The locks held at the last pass. A key can be locked before it has any state, so a row need not have an app. */
export const locks = pgTable("locks", {
  sourceId: text("source_id").notNull(),
  /** The state's key. */
  key: text("key").notNull(),
  kind: text("kind").$type<LockKind>().notNull(),
  stamp: text("stamp").notNull(),
  holder: jsonText<LockHolder>("holder").notNull(),
  since: instant("since").notNull(),
});

export type HeldLockRow = typeof locks.$inferSelect;

/** `empty` is an object of no bytes, `encrypted` one whose passphrase is missing or wrong, `deleted` a delete marker.
 * `archived` was never read: one that was stays `indexed`, with that `problemCode`. */
export type VersionStatus = "pending" | "indexed" | "unreadable" | "encrypted" | "archived" | "empty" | "deleted";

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
  /** Archived versions lie between the two, so these changes may be theirs. */
  afterArchived?: true;
}

/** Why a version cannot be read. `gone` is for bytes that the bucket dropped first, and `internal` for a fault of ours. */
export type ProblemCode = UnreadableCode | "archived" | "gone" | "internal";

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
  problemCode: text("problem_code").$type<ProblemCode>(),
  serial: numeric("serial", { mode: "number" }),
  lineage: text("lineage"),
  terraformVersion: text("terraform_version"),
  format: text("format").$type<StateHeader["format"]>(),
  encrypted: boolean("encrypted").notNull().default(false),
  /** Instances, data sources included. */
  resources: integer("resources"),
  /** `contentDigest` of its bytes. */
  contentDigest: text("content_digest"),
  /** The lock that was held when it was written, as its source names it. */
  lockVersionId: text("lock_version_id"),
  writer: jsonText<Writer>("writer"),
  /** It is to be read again, since only its file can lift a mask. */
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
  /** `recognitionOf` the body, so that a first version is summarised without reading it. */
  recognition: text("recognition"),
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
  /** For what came or went: a keyed hash that is equal for that object in any app, and how far that can be trusted. */
  object: text("object"),
  proof: text("proof"),
});

/**
 * States that Statehouse itself stores. The row is written before the object and found by its content, so that sync
 * knows the verified author whenever it meets the version.
 */
export const ownWrites = pgTable("own_writes", {
  appId: text("app_id").notNull(),
  contentDigest: text("content_digest").notNull(),
  kind: text("kind").$type<"rollback" | "backend" | "import">().notNull(),
  actorId: text("actor_id").notNull(),
  actorName: text("actor_name").notNull(),
  reason: text("reason"),
  /** For a rollback: the version that it went back to, and the head it replaced. */
  restoredVersionId: text("restored_version_id"),
  replacedVersionId: text("replaced_version_id"),
  /** Such as "3 resources", if only those were restored. The rest is then the replaced head's. */
  restoredPart: text("restored_part"),
  at: instant("at").notNull().defaultNow(),
});

export type OwnWrite = typeof ownWrites.$inferSelect;
