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
  audit: "viewer",
  admin: "admin",
} as const satisfies Record<string, Role>;

export type Permission = keyof typeof permissions;

/** Each is given by name. No role brings those that hand out raw state, and only `admin` brings `audit`. */
export const explicitPermissions: readonly Permission[] = [
  "reveal",
  "state:read",
  "state:write",
  "state:force-unlock",
  "audit",
];

/** `*` matches any text. A pattern is tried against an app's name and its key. */
export interface Grant {
  pattern: string;
  role: Role;
  /** A group's grant on every app may also make its members auditors. */
  auditor?: true;
}

/** What a CI service has signed about one of its jobs. */
export interface CiJob {
  /** The same for every token that the job is given. */
  id: string;
  /** Its web address. */
  repository: string;
  /** In full, such as `refs/heads/main`. */
  ref: string;
  commit: string;
  /** `proposal` runs a pull request's code, and `ref` the ref's own. Anything else may have been set off from outside. */
  cause: "proposal" | "ref" | "other";
  /** A schedule started it. */
  scheduled?: true;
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
  /** A person's. Those of the identity provider are there only after a single sign-on. */
  groups?: string[];
  /** A token may do only what is listed. A person gets the listed explicit permissions on top of their role. */
  scopes: Permission[];
  /** It has its owner's id and names, so what it does is theirs. Its `kind` is `token`, with all that that forbids. */
  personalToken?: { id: string; name: string };
  /** Where a job of a trusted repository has signed in. `appliesOnlyFrom` is why it lacks `plan:apply`. */
  job?: CiJob & { appliesOnlyFrom?: string };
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
  if (permission === "audit" && can(actor, "admin")) return true;
  const mustBeListed = actor.kind === "token" || explicitPermissions.includes(permission);
  if (mustBeListed && !actor.scopes.includes(permission)) return false;
  const least = permissions[permission];
  if (atLeast(actor.role, least)) return true;
  if (app === undefined || permission === "admin" || permission === "audit") return false;
  return actor.grants.some((grant) => atLeast(grant.role, least) && (app === "any" || matchesApp(grant.pattern, app)));
}

/** What a personal token of this person's could do today. Settings are changed only by someone who has signed in. */
export function personalScopes(person: Actor): Permission[] {
  return everything.filter((scope) => scope !== "admin" && scope !== "review" && can(person, scope, "any"));
}

const everything = Object.keys(permissions) as Permission[];

/** What a personal token does is recorded as its owner's doing. */
export function recordedKind(actor: Pick<Actor, "kind" | "personalToken">): Actor["kind"] {
  return actor.personalToken ? "user" : actor.kind;
}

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

/** Adds the audit permission where a group brings it. An auditor reads the whole log, and so sees every app. */
export function withAuditing<Person extends Actor>(person: Person, byProvider: boolean): Person {
  if (!byProvider && !person.scopes.includes("audit") && !person.grants.some(({ auditor }) => auditor)) return person;
  return { ...person, role: highestRole([person.role, "viewer"]), scopes: [...new Set([...person.scopes, "audit"])] };
}

/** As it is stored, and as an actor holds it. */
export function grantOf({ pattern, role, auditor }: Omit<Grant, "auditor"> & { auditor?: boolean }): Grant {
  return { pattern, role, ...(auditor && { auditor }) };
}

/** `admin` is over the installation, so it cannot be granted for some apps. */
export const grantableRoles = ["viewer", "reviewer", "operator"] as const;
