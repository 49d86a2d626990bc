/** Who holds what at one moment. The log is replayed into this, and today's tables are read into it. */
import type { Token } from "@/lib/access/auth/tables";
import { highestRole, type Role } from "@/lib/core/permissions/access";

/** One line of who had access. */
export interface Held {
  holderKind: "person" | "group" | "token" | "repository";
  holderId: string;
  holder: string;
  kind: "account" | "role" | "permission" | "group" | "grant" | "token" | "ci sign-in" | "owner";
  access: string;
  /** A pattern, where it is over apps. */
  apps?: string;
  note?: string;
}

/** What the server's own settings give. */
export interface AccessSettings {
  adminToken: boolean;
  /** Null without single sign-on. */
  groupRoles: { group: string; role: Role; auditor?: true }[] | null;
}

export interface PersonState {
  email: string;
  enabled: boolean;
  role: Role | null;
  scopes: string[];
  localGroups: string[];
  providerGroups: string[];
  /** Those that the provider last confirmed, while it does not list them. */
  withheldGroups?: string[];
  /** What the log says that those brought, for the time before it recorded `AccessSettings`. */
  providerRole?: Role | null;
}

export type TokenState = Pick<Token, "name" | "role" | "scopes" | "ownerId" | "personal" | "expiresAt"> & {
  revoked: boolean;
};

export interface Holdings {
  settings?: AccessSettings;
  people: Map<string, PersonState>;
  tokens: Map<string, TokenState>;
  /** By `holderKey`, then by pattern. */
  grants: Map<string, Map<string, string>>;
  /** Trusted repositories and owners, which nothing else bears on. */
  others: Map<string, Held[]>;
}

const SETTINGS = "settings ";
const BY_PROVIDER = "Through single sign-on";

export function noHoldings(): Holdings {
  return { people: new Map(), tokens: new Map(), grants: new Map(), others: new Map() };
}

export function holderKey(kind: Held["holderKind"], id: string): string {
  return `${kind} ${id}`;
}

export function setGrant({ grants }: Holdings, key: string, pattern: string, role: unknown, auditor?: unknown): void {
  grants.set(key, (grants.get(key) ?? new Map()).set(pattern, `${role}${auditor ? ", auditor" : ""}`));
}

type Holder = Pick<Held, "holderKind" | "holderId" | "holder">;
type Right = Omit<Held, keyof Holder>;

function grantsTo({ grants }: Holdings, key: string): Right[] {
  return [...(grants.get(key) ?? [])].map(([apps, access]) => ({ kind: "grant", access, apps }));
}

function providedTo({ settings }: Holdings, { providerGroups, providerRole }: PersonState): Right[] {
  if (settings?.groupRoles === null) return [];
  const mapped = settings?.groupRoles.filter(({ group }) => providerGroups.includes(group));
  const role = mapped ? highestRole(mapped.map((mapping) => mapping.role)) : providerRole;
  const rights: Right[] = [
    ...providerGroups.map((access): Right => ({ kind: "group", access })),
    ...(role ? [{ kind: "role", access: role, apps: "*" } as const] : []),
    ...(mapped?.some(({ auditor }) => auditor) ? [{ kind: "permission", access: "audit" } as const] : []),
  ];
  return rights.map((right) => ({ ...right, note: BY_PROVIDER }));
}

function ofPerson(all: Holdings, id: string, person: PersonState | undefined): Held[] {
  if (!person?.enabled) return [];
  const rights: Right[] = [
    { kind: "account", access: "enabled" },
    ...(person.role ? [{ kind: "role", access: person.role, apps: "*" } as const] : []),
    ...person.scopes.map((access): Right => ({ kind: "permission", access })),
    ...person.localGroups.map((access): Right => ({ kind: "group", access })),
    ...providedTo(all, person),
    ...grantsTo(all, holderKey("person", id)),
  ];
  return rights.map((right) => ({ holderKind: "person", holderId: id, holder: person.email, ...right }));
}

/** It loses two of them while whoever made it is no admin. Before the log had the settings, a group may have made them one. */
function scopesOf(all: Holdings, { scopes, personal }: TokenState, owner: PersonState | undefined): string[] {
  if (personal || !owner || !all.settings || owner.role === "admin") return scopes;
  if (providedTo(all, owner).some(({ kind, access }) => kind === "role" && access === "admin")) return scopes;
  return scopes.filter((scope) => scope !== "admin" && scope !== "audit");
}

function ofToken(all: Holdings, id: string, token: TokenState | undefined): Held[] {
  const owner = all.people.get(token?.ownerId ?? "");
  if (!token || token.revoked || owner?.enabled === false) return [];
  const note = owner && `${token.personal ? "Acts as" : "Belongs to"} ${owner.email}`;
  const rights: Right[] = [
    { kind: "token", access: scopesOf(all, token, owner).join(", "), note },
    ...(token.role ? [{ kind: "role", access: token.role, apps: "*" } as const] : []),
    ...grantsTo(all, holderKey("token", id)),
  ];
  return rights.map((right) => ({ holderKind: "token", holderId: id, holder: token.name, ...right }));
}

function ofSettings({ settings }: Holdings): Held[] {
  const mappings = (settings?.groupRoles ?? []).map(({ group, role, auditor }): Held => {
    const holder = { holderKind: "group", holderId: group, holder: group } as const;
    const access = auditor ? `${role}, auditor` : role;
    return { ...holder, kind: "role", access, apps: "*", note: "Set by STATEHOUSE_OIDC_ROLES" };
  });
  if (!settings?.adminToken) return mappings;
  const holder = { holderKind: "token", holderId: "admin-token", holder: "admin-token" } as const;
  return [
    ...mappings,
    { ...holder, kind: "token", access: "every scope", apps: "*", note: "Set by STATEHOUSE_ADMIN_TOKEN" },
  ];
}

export function heldBy(all: Holdings, key: string): Held[] {
  const kind = key.slice(0, key.indexOf(" "));
  const id = key.slice(kind.length + 1);
  if (key === SETTINGS) return ofSettings(all);
  if (kind === "person") return ofPerson(all, id, all.people.get(id));
  if (kind === "token") return ofToken(all, id, all.tokens.get(id));
  if (kind !== "group") return all.others.get(key) ?? [];
  return grantsTo(all, key).map((right) => ({ holderKind: "group", holderId: id, holder: id, ...right }));
}

export function everyKey({ people, tokens, grants, others }: Holdings): string[] {
  const holders = [
    ...[...people.keys()].map((id) => holderKey("person", id)),
    ...[...tokens.keys()].map((id) => holderKey("token", id)),
  ];
  return [...new Set([SETTINGS, ...holders, ...grants.keys(), ...others.keys()])];
}

interface Trust {
  name: string;
  issuer: unknown;
  repositoryId: unknown;
  pattern: unknown;
  scopes: unknown;
  applyRef: unknown;
}

/** Gives its key. */
export function setTrust(
  { others }: Holdings,
  { name, issuer, repositoryId, pattern, scopes, applyRef }: Trust,
): string {
  const holder = { holderKind: "repository", holderId: `${issuer} ${repositoryId}`, holder: name } as const;
  const access = `${scopes}${applyRef ? `; applies only from ${applyRef}` : ""}`;
  const key = holderKey("repository", holder.holderId);
  others.set(key, [{ ...holder, kind: "ci sign-in", access, apps: String(pattern) }]);
  return key;
}

export function ownersKey(pattern: string): string {
  return `owners ${pattern}`;
}

/** `people` are ids, or addresses that no account has any more. */
export function setOwners(all: Holdings, pattern: string, people: string[], groups: string[]): void {
  const holders: Holder[] = [
    ...people.map((id): Holder => ({ holderKind: "person", holderId: id, holder: all.people.get(id)?.email ?? id })),
    ...groups.map((name): Holder => ({ holderKind: "group", holderId: name, holder: name })),
  ];
  const held = holders.map((holder): Held => ({ ...holder, kind: "owner", access: "owner", apps: pattern }));
  all.others.set(ownersKey(pattern), held);
}
