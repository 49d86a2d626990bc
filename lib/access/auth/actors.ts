import { and, eq, isNull, or, sql } from "drizzle-orm";
import type { AuditEvent } from "@/lib/access/audit/record";
import { type Actor, type Grant, grantOf, withAuditing } from "@/lib/core/permissions/access";
import { compareText } from "@/lib/core/terraform/address";
import { among } from "@/lib/platform/db/columns";
import { prepareRead, query } from "@/lib/platform/db/reads";
import type { Runtime } from "@/lib/platform/runtime/runtime";
import type { Settings } from "@/lib/platform/settings/settings";
import { auditsByProvider, grantedGroups, providedGroups, roleOf } from "./settings";
import { grants, type HolderKind, type User, users } from "./tables";

export function grantsOf(runtime: Runtime, holders: Partial<Record<HolderKind, string[]>>): Promise<Grant[]> {
  const conditions = Object.entries(holders).map(([kind, names]) =>
    and(eq(grants.holderKind, kind as HolderKind), among(grants.holder, names)),
  );
  return runtime.db
    .select({ pattern: grants.pattern, role: grants.role })
    .from(grants)
    .where(or(...conditions))
    .orderBy(grants.pattern);
}

/** Enough to name a person in the audit log. It can do nothing. */
export function namedActor(user: Pick<User, "id" | "email" | "name">): Actor {
  return { kind: "user", id: user.id, name: user.email, displayName: user.name, role: null, grants: [], scopes: [] };
}

export function personSubject(user: Pick<User, "id" | "email">): AuditEvent["subject"] {
  return { label: user.email, href: `/audit/people/${user.id}` };
}

const { id, name, email, role, scopes, groups, localGroups } = users;

/** All that a person's rights rest on, apart from their groups' grants. */
export const holderColumns = {
  ...{ id, name, email, role, scopes, groups, localGroups },
  grants: sql<Grant[]>`(select coalesce(json_agg(json_build_object('pattern', own.pattern, 'role', own.role)), '[]')
    from grants as own where own.holder_kind = 'user' and own.holder = users.id)`,
};

type Holder = Pick<User, Exclude<keyof typeof holderColumns, "grants">> & { grants: Grant[] };
type GroupGrant = Omit<Grant, "auditor"> & { group: string; auditor: boolean };

export const readGroupGrants = prepareRead([], () =>
  query
    .select({ group: grants.holder, pattern: grants.pattern, role: grants.role, auditor: grants.auditor })
    .from(grants)
    .where(eq(grants.holderKind, "group")),
);

export function actorFrom(settings: Settings, user: Holder, ofGroups: GroupGrant[], withGroups: boolean): Actor {
  const provided = withGroups ? providedGroups(settings, user) : [];
  const role = roleOf(settings, { role: user.role, groups: provided });
  const groups = [...user.localGroups, ...provided];
  const granted = new Set(grantedGroups(settings, groups));
  const held = role === "admin" ? [] : [...user.grants, ...ofGroups.filter(({ group }) => granted.has(group))];
  const sorted = held.map(grantOf).sort((a, b) => compareText(a.pattern, b.pattern) || compareText(a.role, b.role));
  const person = { ...namedActor(user), role, grants: sorted, groups, scopes: user.scopes };
  return withAuditing(person, auditsByProvider(settings, provided));
}

const readHolder = prepareRead(["userId"], ({ userId }) =>
  query
    .select(holderColumns)
    .from(users)
    .where(and(eq(users.id, userId), isNull(users.disabledAt))),
);

/** Read afresh for each request, so that a change takes effect at once. Undefined for a disabled account. */
export async function actorOfUser(
  { db, settings }: Runtime,
  userId: string,
  withGroups = true,
): Promise<Actor | undefined> {
  const [[user], ofGroups] = await Promise.all([readHolder(db, { userId }), readGroupGrants(db)]);
  return user && actorFrom(settings, user, ofGroups, withGroups);
}
