import { bigint, boolean, pgTable, text } from "drizzle-orm/pg-core";
import type { Value } from "@/lib/core/terraform/value";
import { bytes, jsonText } from "@/lib/platform/db/columns";

/** Keyed hashes of whole secret values, with the app that taught each. */
export const knownSecrets = pgTable("known_secrets", {
  digest: text("digest").notNull(),
  appId: text("app_id").notNull(),
  /** Names the masking rules that it was last learned under. */
  rules: text("rules").notNull(),
  /** Other apps have been searched for it. */
  spread: boolean("spread").notNull().default(false),
});

/** Keyed hashes of the strings stored readable, so that a secret learned later finds its copies without reading them. */
export const readableValues = pgTable("readable_values", {
  id: bigint("id", { mode: "number" }).primaryKey().generatedAlwaysAsIdentity(),
  appId: text("app_id").notNull(),
  digests: bytes("digests").notNull(),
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
});
