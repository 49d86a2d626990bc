/** What each kind of audit entry does to who holds what. */
import { EVERYONE } from "@/lib/access/auth/settings";
import type { Token } from "@/lib/access/auth/tables";
import { type Grant, type Role, roles } from "@/lib/core/permissions/access";
import {
  everyKey,
  type Holdings,
  holderKey,
  ownersKey,
  type PersonState,
  setGrant,
  setOwners,
  setTrust,
} from "./holdings";
import { type Logged, parsedOr } from "./spans";

export const ACCESS_SETTINGS = "system.access";

/** No token is ever deleted, and its rights never change, so its row says what an earlier release's entry leaves out. */
export type StoredToken = Omit<Token, "hash" | "hint">;

export interface Replay extends Holdings {
  stored: Map<string, StoredToken>;
  /** The pattern that each list of owners had last, by its id. */
  ownerships: Map<string, string>;
}

/** Gives the keys of the holders that it may have changed. */
type Step = (all: Replay, entry: Logged) => string[];

function roleIn(value: unknown): Role | null {
  return roles.find((role) => role === value) ?? null;
}

/** A comma before a space separates. The commas inside an LDAP name have none after them. */
function listIn(words: unknown): string[] {
  return words ? String(words).split(", ") : [];
}

function patternIn({ literalCommas }: Logged, pattern: unknown): string {
  return literalCommas ? String(pattern).replaceAll(",", "\\,") : String(pattern);
}

function changed(list: string[], added: string[], removed: string[] = []): string[] {
  return [...new Set([...list, ...added])].filter((item) => !removed.includes(item));
}

function ofPerson(change: (person: PersonState, entry: Logged) => Partial<PersonState>): Step {
  return (all, entry) => {
    const person = all.people.get(entry.subjectId ?? "");
    if (!person || !entry.subjectId) return [];
    Object.assign(person, { email: entry.subject }, change(person, entry));
    return [
      holderKey("person", entry.subjectId),
      ...tokensOf(all, entry.subjectId).map((id) => holderKey("token", id)),
    ];
  };
}

function tokensOf({ tokens }: Replay, ownerId: string | undefined): string[] {
  return [...tokens].filter(([, token]) => token.ownerId === ownerId).map(([id]) => id);
}

const createPerson: Step = (all, { subjectId: id = "", subject: email, details }) => {
  // An earlier release gave no details of the first admin's account.
  const role = Object.keys(details).length === 0 ? "admin" : roleIn(details.role);
  const groups = { localGroups: [], providerGroups: details.issuer ? [EVERYONE] : [] };
  all.people.set(id, { email, enabled: true, role, scopes: listIn(details.permissions), ...groups });
  return [holderKey("person", id)];
};

/** Groups that the provider does not list give nothing, and come back without being said to be joined. */
function followGroups(person: PersonState, { details }: Logged): Partial<PersonState> {
  const providerRole = details.role === person.role ? null : roleIn(details.role);
  const known = person.withheldGroups ?? person.providerGroups;
  if (details.reason) return { providerRole, providerGroups: [EVERYONE], withheldGroups: known };
  const inWords = changed(known, [EVERYONE, ...listIn(details.joined)], listIn(details.left));
  return { providerRole, providerGroups: parsedOr(details.groupsJson, inWords), withheldGroups: undefined };
}

function followPermission({ scopes }: PersonState, { phrase }: Logged): Partial<PersonState> {
  const named = phrase.match(/(?<=the )\S+(?= permission)/) ?? [];
  return { scopes: phrase.startsWith("gave") ? changed(scopes, named) : changed(scopes, [], named) };
}

function grantHolder(all: Replay, { subjectId, subject }: Logged): string {
  if (!subjectId) return holderKey("group", subject);
  return holderKey(all.stored.has(subjectId) ? "token" : "person", subjectId);
}

function grantsInWords(words: unknown): Grant[] {
  const pairs = String(words ?? "").matchAll(/(viewer|reviewer|operator) on (.*?)(?:, (?=\w+ on )|$)/g);
  return [...pairs].map(([, role, pattern = ""]) => ({ role: role as Role, pattern }));
}

/** An earlier release named a personal token only by its owner. */
function tokenIn(
  all: Replay,
  { details, subjectId }: Logged,
  fits: (token: StoredToken) => boolean,
): StoredToken | undefined {
  const named = all.stored.get(String(details.tokenId ?? subjectId));
  return (
    named ?? [...all.stored.values()].find((token) => token.personal && token.ownerId === subjectId && fits(token))
  );
}

const createToken: Step = (all, entry) => {
  const { expires, grants, grantsJson } = entry.details;
  const token = tokenIn(all, entry, ({ expiresAt }) => expiresAt.toISOString() === expires);
  if (!token) return [];
  const key = holderKey("token", token.id);
  all.tokens.set(token.id, { ...token, revoked: false });
  for (const { pattern, role } of parsedOr(grantsJson, grantsInWords(grants)))
    setGrant(all, key, patternIn(entry, pattern), role);
  return [key];
};

function revoke(all: Replay, ids: string[]): string[] {
  for (const id of ids) Object.assign(all.tokens.get(id) ?? {}, { revoked: true });
  return ids.map((id) => holderKey("token", id));
}

/** The row's time is the server's and the entry's is the database's. */
const CLOCKS_APART_MS = 60_000;

const revokeToken: Step = (all, entry) => {
  const fits = ({ id, name, revokedAt }: StoredToken): boolean =>
    name === entry.subject &&
    !all.tokens.get(id)?.revoked &&
    Math.abs((revokedAt?.getTime() ?? 0) - entry.mark.at.getTime()) < CLOCKS_APART_MS;
  const token = tokenIn(all, entry, fits);
  return revoke(all, token ? [token.id] : []);
};

const trust: Step = (all, { action, subject: name, details }) => {
  const { issuer, pattern, scopes, "repository id": repositoryId, "applies from": applyRef } = details;
  const key = setTrust(all, { name, issuer, repositoryId, pattern, scopes, applyRef });
  if (action === "token.distrust") all.others.delete(key);
  return [key];
};

const own: Step = (all, { action, subject: pattern, details }) => {
  const id = String(details.ownershipId ?? pattern);
  const keys = [ownersKey(all.ownerships.get(id) ?? pattern), ownersKey(pattern)];
  all.ownerships.set(id, pattern);
  for (const key of keys) all.others.delete(key);
  const idOf = (email: string): string => [...all.people].find(([, person]) => person.email === email)?.[0] ?? email;
  if (action !== "owners.delete") setOwners(all, pattern, listIn(details.people).map(idOf), listIn(details.groups));
  return keys;
};

export const steps: Record<string, Step> = {
  "user.create": createPerson,
  "user.link": ofPerson(({ providerGroups }) => ({ providerGroups: changed(providerGroups, [EVERYONE]) })),
  "user.email": ofPerson(() => ({})),
  "user.role": ofPerson((_, { details }) => ({ role: roleIn(details.to) })),
  "user.recover": ofPerson(() => ({ role: "admin", enabled: true })),
  "user.disable": ofPerson(() => ({ enabled: false })),
  "user.enable": ofPerson(() => ({ enabled: true })),
  "user.permission": ofPerson(followPermission),
  "user.groups": ofPerson(followGroups),
  "user.reset": (all, { subjectId }) =>
    revoke(
      all,
      tokensOf(all, subjectId).filter((id) => all.tokens.get(id)?.personal),
    ),
  "group.join": ofPerson(({ localGroups }, { details }) => ({
    localGroups: changed(localGroups, [String(details.group)]),
  })),
  "group.leave": ofPerson(({ localGroups }, { details }) => ({
    localGroups: changed(localGroups, [], [String(details.group)]),
  })),
  "grant.create": (all, entry) => {
    const { pattern, role, auditor } = entry.details;
    setGrant(all, grantHolder(all, entry), patternIn(entry, pattern), role, auditor);
    return [grantHolder(all, entry)];
  },
  "grant.delete": (all, entry) => {
    all.grants.get(grantHolder(all, entry))?.delete(patternIn(entry, entry.details.pattern));
    return [grantHolder(all, entry)];
  },
  "token.create": createToken,
  "token.revoke": revokeToken,
  "token.trust": trust,
  "token.change-trust": trust,
  "token.distrust": trust,
  "owners.create": own,
  "owners.update": own,
  "owners.delete": own,
  [ACCESS_SETTINGS]: (all, { details }) => {
    all.settings = { adminToken: details.adminToken === true, groupRoles: parsedOr(details.groupRolesJson, null) };
    return everyKey(all);
  },
};
