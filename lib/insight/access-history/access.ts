/** Who had access, and when: the log replayed, then held against today's tables so that no gap in it goes unsaid. */
import { getTableColumns } from "drizzle-orm";
import { grants, tokens, trustedRepositories, users } from "@/lib/access/auth/tables";
import { loadOwnerships } from "@/lib/access/owners/ownership";
import { query, read } from "@/lib/platform/db/reads";
import type { Runtime } from "@/lib/platform/runtime/runtime";
import { ACCESS_SETTINGS, type Replay, type StoredToken, steps } from "./follow";
import {
  everyKey,
  type Held,
  type Holdings,
  heldBy,
  holderKey,
  noHoldings,
  setGrant,
  setOwners,
  setTrust,
} from "./holdings";
import { accessSettings } from "./settings";
import { type Logged, type Mark, readLogged, type Span } from "./spans";

export type AccessSpan = Span<Held>;

/** Names are left out, since a person may get another address and keep their access. */
function identity({ holderKind, holderId, kind, access, apps, note }: Held): string {
  return JSON.stringify([holderKind, holderId, kind, access, apps, kind === "token" || note]);
}

/** A token's rights end when it expires, which no entry records. */
function untilExpiry(span: AccessSpan, expiresAt: Date | undefined, now: Date): AccessSpan[] {
  const { from, until } = span;
  if (!expiresAt || expiresAt > now || (until && until !== "unknown" && until.at <= expiresAt)) return [span];
  return from !== "unknown" && from.at >= expiresAt ? [] : [{ ...span, until: { at: expiresAt, by: "its expiry" } }];
}

export function replayAccess(entries: Logged[], stored: StoredToken[], today: Holdings, now: Date): AccessSpan[] {
  const all: Replay = {
    ...noHoldings(),
    stored: new Map(stored.map((token) => [token.id, token])),
    ownerships: new Map(),
  };
  const spans: AccessSpan[] = [];
  const open = new Map<string, Map<string, AccessSpan>>();

  function follow(holdings: Holdings, key: string, mark: Mark | "unknown"): void {
    const before = open.get(key) ?? new Map<string, AccessSpan>();
    const after = new Map<string, AccessSpan>();
    for (const value of heldBy(holdings, key)) {
      const span = before.get(identity(value)) ?? { value, from: mark };
      if (!before.has(identity(value))) spans.push(span);
      after.set(identity(value), Object.assign(span, { value }));
    }
    for (const [id, span] of before) if (!after.has(id)) span.until = mark;
    open.set(key, after);
  }

  for (const entry of entries) {
    // What the first note of the server's settings brings may have held under an earlier release too.
    const isBelated = entry.action === ACCESS_SETTINGS && !all.settings && entry.mark.entry !== 1;
    for (const key of steps[entry.action]?.(all, entry) ?? []) follow(all, key, isBelated ? "unknown" : entry.mark);
  }
  for (const key of new Set([...open.keys(), ...everyKey(today)])) follow(today, key, "unknown");
  return spans.flatMap((span) => untilExpiry(span, all.stored.get(span.value.holderId)?.expiresAt, now));
}

/** One statement, so that the log and the tables are of one moment. */
export async function loadAccessHistory({ db, settings }: Runtime): Promise<AccessSpan[]> {
  const { hash: _hash, hint: _hint, ...tokenColumns } = getTableColumns(tokens);
  const [entries, people, stored, granted, trusted, owned] = await Promise.all([
    readLogged(db, Object.keys(steps)),
    read(db, query.select(getTableColumns(users)).from(users)),
    read(db, query.select(tokenColumns).from(tokens)),
    read(db, query.select(getTableColumns(grants)).from(grants)),
    read(db, query.select(getTableColumns(trustedRepositories)).from(trustedRepositories)),
    loadOwnerships(db),
  ]);
  const today: Holdings = { ...noHoldings(), settings: accessSettings(settings) };
  for (const user of people)
    today.people.set(user.id, {
      ...user,
      enabled: !user.disabledAt,
      providerGroups: user.groups,
      withheldGroups: undefined,
    });
  for (const token of stored) today.tokens.set(token.id, { ...token, revoked: token.revokedAt !== null });
  for (const { holderKind, holder, pattern, role, auditor } of granted)
    setGrant(today, holderKey(holderKind === "user" ? "person" : holderKind, holder), pattern, role, auditor);
  for (const trust of trusted) setTrust(today, { ...trust, scopes: trust.scopes.join(", ") });
  for (const { pattern, people, groups } of owned) setOwners(today, pattern, people, groups);
  return replayAccess(entries, stored, today, new Date());
}
