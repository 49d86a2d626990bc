import { bigint, boolean, integer, pgTable, smallint, text } from "drizzle-orm/pg-core";
import type { FactKind } from "@/lib/core/secrets/facts";
import type { Sketch } from "@/lib/core/secrets/sketch";
import type { Value } from "@/lib/core/terraform/value";
import { bytes, instant, jsonText } from "@/lib/platform/db/columns";
import type { Part } from "@/lib/state/apps/tables";

/** What files have taught, in the order of learning. */
export const facts = pgTable("facts", {
  id: bigint("id", { mode: "number" }).primaryKey().generatedAlwaysAsIdentity(),
  digest: text("digest").notNull(),
  kind: text("kind").$type<FactKind>().notNull(),
  /** Empty if it holds in every app. */
  appId: text("app_id").notNull(),
  /** From `packFinder`. */
  finder: text("finder").notNull(),
  /** Names the masking rules that it was last learned under. */
  rules: text("rules").notNull(),
  /** A file that taught it under the previous rules no longer does. It goes unless another still does. */
  released: boolean("released").notNull().default(false),
  /** Whatever it calls for in what was already stored has been ordered. */
  spread: boolean("spread").notNull().default(false),
  learnedAt: instant("learned_at").notNull().defaultNow(),
});

/** One row. */
export const factProgress = pgTable("fact_progress", {
  /** Rises when facts are removed, so that each process loads them afresh. */
  epoch: integer("epoch").notNull(),
  /** No later fact has yet been looked for in the sketches. */
  spreadTo: bigint("spread_to", { mode: "number" }).notNull(),
});

export const sketches = pgTable("sketches", {
  id: bigint("id", { mode: "number" }).primaryKey().generatedAlwaysAsIdentity(),
  appId: text("app_id").notNull(),
  part: smallint("part").$type<Part>().notNull(),
  /** How many it holds. */
  grams: integer("grams").notNull(),
  bits: bytes("bits").$type<Sketch>().notNull(),
});

/** Every output value an app has had, which tells whether a consumer's copy may be shown. */
export const publishedOutputs = pgTable("published_outputs", {
  digest: text("digest").notNull(),
  appId: text("app_id").notNull(),
  name: text("name").notNull(),
  /** Null if the output is sensitive. */
  harmlessValue: jsonText<{ value: Value }>("harmless_value"),
});

/** The paths ever marked sensitive in each app. They are kept out of `apps`, which every request reads, for their size. */
export const maskPaths = pgTable("apps", {
  appId: text("id").primaryKey(),
  paths: jsonText<string[]>("mask_paths").notNull(),
  scrubsWanted: integer("scrubs_wanted").notNull(),
});

/** Made by an admin. A `mask` rule holds in one app, and a `not-generated` one either there or for one type in all. */
export const maskingRules = pgTable("masking_rules", {
  /** Derived from what it says, so that no rule is stored twice. */
  id: text("id").primaryKey(),
  kind: text("kind").$type<"mask" | "not-generated">().notNull(),
  appId: text("app_id"),
  type: text("type"),
  resource: text("resource").notNull(),
  path: text("path").notNull(),
  createdBy: text("created_by").notNull(),
  createdAt: instant("created_at").notNull().defaultNow(),
});

export type StoredRule = typeof maskingRules.$inferSelect;

export const providerSchemas = pgTable("provider_schemas", {
  /** Derived from the address. */
  id: text("id").primaryKey(),
  address: text("address").notNull(),
  /** A `ProviderSchema` as JSON. */
  compact: text("compact").notNull(),
  /** The types of which it says anything. */
  typeNames: text("type_names").array().notNull(),
  types: integer("types").notNull(),
  sensitivePaths: integer("sensitive_paths").notNull(),
  sets: integer("sets").notNull(),
  uploadedBy: text("uploaded_by").notNull(),
  uploadedAt: instant("uploaded_at").notNull().defaultNow(),
});

/** One for each value that an admin marked. Its facts may be several. */
export const declaredSecrets = pgTable("declared_secrets", { digest: text("digest").primaryKey() });
