import { pgTable, text } from "drizzle-orm/pg-core";
import type { ReadOutput } from "@/lib/core/secrets/remote-reads";
import { jsonText } from "@/lib/platform/db/columns";

const dependencyOrigins = ["remote-state", "terragrunt", "admin"] as const;
export type DependencyOrigin = (typeof dependencyOrigins)[number];

/** Terragrunt's graph, as the latest plan of each unit gave it. Units are named by `unitId`. */
export const terragruntUnits = pgTable("terragrunt_units", {
  id: text("id").notNull(),
  workspace: text("workspace").notNull(),
  appId: text("app_id").notNull(),
  needs: text("needs").array().notNull(),
});

/** Those that an admin added. */
export const addedDependencies = pgTable("added_dependencies", {
  id: text("id").primaryKey(),
  appId: text("app_id").notNull(),
  upstreamId: text("upstream_id").notNull(),
});

/** The apps that a plan's latest revision needs, with their outputs as it may have read them. */
export const planReads = pgTable("plan_reads", {
  planId: text("plan_id").notNull(),
  upstreamId: text("upstream_id").notNull(),
  /** `former`: only the app's state reads it, and the plan no longer does. */
  origin: text("origin").$type<DependencyOrigin | "former">().notNull(),
  /** A version of that app for which the read is known to hold. */
  versionId: text("version_id"),
  /** Keyed hashes: never show them. Null if that version is unreadable. */
  outputs: jsonText<ReadOutput[]>("outputs"),
});

export type PlanRead = typeof planReads.$inferSelect;
