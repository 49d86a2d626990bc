import { boolean, pgTable, text } from "drizzle-orm/pg-core";
import type { Permission, Role } from "@/lib/core/permissions/access";
import type { CiService, JobScope } from "@/lib/core/permissions/ci-services";
import { instant, jsonText } from "@/lib/platform/db/columns";

const timestamps = {
  createdAt: instant("created_at").notNull().defaultNow(),
  updatedAt: instant("updated_at").notNull().defaultNow(),
};

export const users = pgTable("users", {
  id: text("id").primaryKey(),
  name: text("name").notNull(),
  email: text("email").notNull(),
  /** An admin typed the address, or the identity provider vouched for it. */
  emailVerified: boolean("email_verified").notNull().default(false),
  /** The other addresses and forge logins that they commit under. None of them signs in. */
  aliases: text("aliases").array().notNull().default([]),
  image: text("image"),
  /** The role that an admin gave. Groups may bring a higher one: see `roleOf`. */
  role: text("role").$type<Role>(),
  scopes: jsonText<Permission[]>("scopes").notNull().default([]),
  /** As of the last single sign-on. */
  groups: jsonText<string[]>("groups").notNull().default([]),
  /** The last that were confirmed, while the provider does not list them. They give nothing. */
  withheldGroups: jsonText<string[]>("withheld_groups"),
  /** The names of those that an admin has put them in. */
  localGroups: text("local_groups").array().notNull().default([]),
  disabledAt: instant("disabled_at"),
  signedInAt: instant("signed_in_at"),
  ...timestamps,
});

export type User = typeof users.$inferSelect;

/** Those that an admin has made. Everything else knows a group by its name, as it does the identity provider's. */
export const groups = pgTable("groups", {
  id: text("id").primaryKey(),
  name: text("name").notNull(),
});

/** `link` is a one-time link that set a password, and `recovery` one used while passwords are off. */
export type SignInMethod = "password" | "sso" | "link" | "recovery" | "demo";

export const sessions = pgTable("sessions", {
  id: text("id").primaryKey(),
  token: text("token").notNull(),
  userId: text("user_id").notNull(),
  expiresAt: instant("expires_at").notNull(),
  ipAddress: text("ip_address"),
  userAgent: text("user_agent"),
  method: text("method").$type<SignInMethod>().notNull(),
  ...timestamps,
});

export const PASSWORD_PROVIDER = "credential";

/** The ways a person signs in: a password's hash, or a subject at the issuer that `providerId` names. */
export const accounts = pgTable("accounts", {
  userId: text("user_id").notNull(),
  providerId: text("provider_id").notNull(),
  accountId: text("account_id").notNull(),
  password: text("password"),
});

export type LinkPurpose = "set-up" | "invitation" | "reset" | "recovery";

export const accountLinks = pgTable("account_links", {
  hash: text("hash").primaryKey(),
  purpose: text("purpose").$type<LinkPurpose>().notNull(),
  userId: text("user_id"),
  expiresAt: instant("expires_at").notNull(),
});

export const failedAttempts = pgTable("failed_attempts", {
  /** A keyed hash of what was typed, which may be a password in the wrong box. */
  account: text("account").notNull(),
  address: text("address").notNull(),
  at: instant("at").notNull(),
});

export type HolderKind = "user" | "group" | "token";

export const grants = pgTable("grants", {
  id: text("id").primaryKey(),
  holderKind: text("holder_kind").$type<HolderKind>().notNull(),
  /** A person's or token's id, or a group's name. */
  holder: text("holder").notNull(),
  pattern: text("pattern").notNull(),
  role: text("role").$type<Role>().notNull(),
  /** See `Grant`. */
  auditor: boolean("auditor").notNull().default(false),
});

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
  /** It acts as its owner, so it has no role or grants of its own. */
  personal: boolean("personal").notNull().default(false),
  /** A personal token that was made after a single sign-on carries what the owner's groups bring. */
  withGroups: boolean("with_groups").notNull().default(false),
  createdBy: text("created_by").notNull(),
  createdAt: instant("created_at").notNull().defaultNow(),
  expiresAt: instant("expires_at").notNull(),
  revokedAt: instant("revoked_at"),
  lastUsedAt: instant("last_used_at"),
});

export type Token = typeof tokens.$inferSelect;

/** A repository whose CI jobs may sign in with their service's own OIDC token. */
export const trustedRepositories = pgTable("trusted_repositories", {
  id: text("id").primaryKey(),
  service: text("service").$type<CiService>().notNull(),
  issuer: text("issuer").notNull(),
  repositoryId: text("repository_id").notNull(),
  /** Only a label: names change hands. */
  name: text("name").notNull(),
  pattern: text("pattern").notNull(),
  scopes: jsonText<JobScope[]>("scopes").notNull(),
  applyRef: text("apply_ref"),
  createdBy: text("created_by").notNull(),
  createdAt: instant("created_at").notNull().defaultNow(),
  lastUsedAt: instant("last_used_at"),
});

export type TrustedRepository = typeof trustedRepositories.$inferSelect;
