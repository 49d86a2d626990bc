/** Who may do what. Pure, so that pages can use it to decide which buttons to show. */

import { globMatches } from "@/lib/core/text/glob";
import { globsIn } from "./app-patterns";

export const roles = ["viewer", "reviewer", "operator", "admin"] as const;
export type Role = (typeof roles)[number];

/** The least role that each permission needs. */
export const permissions = {
  view: "viewer",
  comment: "reviewer",
  review: "reviewer",
  "plan:submit": "reviewer",
  "plan:apply": "operator",
  rollback: "operator",
  unlock: "operator",
  sync: "operator",
  reveal: "viewer",
  "state:read": "operator",
  "state:write": "operator",
  "state:force-unlock": "operator",
  metrics: "viewer",
  admin: "admin",
} as const satisfies Record<string, Role>;

export type Permission = keyof typeof permissions;

/** No role brings these by itself: they hand out raw state, so each is given by name. */
export const explicitPermissions: readonly Permission[] = ["reveal", "state:read", "state:write", "state:force-unlock"];

/** `*` matches any text. A pattern is tried against an app's name and its key. */
export interface Grant {
  pattern: string;
  role: Role;
}

export interface Actor {
  kind: "user" | "token" | "system" | "anonymous";
  id: string;
  /** An email address, a token's name, or `admin-token`. */
  name: string;
  displayName: string;
  /** Over every app. Null when there are only grants. */
  role: Role | null;
  grants: Grant[];
  /** A token may do only what is listed. A person gets the listed explicit permissions on top of their role. */
  scopes: Permission[];
}

export interface AppName {
  key: string;
  name: string;
}

export function matchesApp(pattern: string, app: AppName): boolean {
  return globsIn(pattern).some((glob) => globMatches(glob, app.name) || globMatches(glob, app.key));
}

export function atLeast(role: Role | null, least: Role): boolean {
  return role !== null && roles.indexOf(role) >= roles.indexOf(least);
}

/** Without an app, the role must cover every app. With "any", one app is enough, as for a list that is then filtered. */
export function can(actor: Actor, permission: Permission, app?: AppName | "any"): boolean {
  if (permission === "review" && actor.kind !== "user") return false;
  const mustBeListed = actor.kind === "token" || explicitPermissions.includes(permission);
  if (mustBeListed && !actor.scopes.includes(permission)) return false;
  const least = permissions[permission];
  if (atLeast(actor.role, least)) return true;
  if (app === undefined || permission === "admin") return false;
  return actor.grants.some((grant) => atLeast(grant.role, least) && (app === "any" || matchesApp(grant.pattern, app)));
}

const everything = Object.keys(permissions) as Permission[];

export function systemActor(name: string): Actor {
  return { kind: "system", id: name, name, displayName: name, role: "admin", grants: [], scopes: everything };
}

export const adminTokenActor: Actor = { ...systemActor("admin-token"), kind: "token" };

export const anonymousActor: Actor = {
  kind: "anonymous",
  id: "anonymous",
  name: "anonymous",
  displayName: "Someone",
  role: null,
  grants: [],
  scopes: [],
};

export function highestRole(candidates: (Role | null | undefined)[]): Role | null {
  return roles.findLast((role) => candidates.includes(role)) ?? null;
}

/** `admin` is over the installation, so it cannot be granted for some apps. */
export const grantableRoles = ["viewer", "reviewer", "operator"] as const;
