import { and, isNull, type SQL, sql } from "drizzle-orm";
import { groupBy } from "@/lib/core/lists/group-by";
import { type Actor, grantOf, withAuditing } from "@/lib/core/permissions/access";
import { among } from "@/lib/platform/db/columns";
import type { Queryable } from "@/lib/platform/db/database";
import { prepareRead, query } from "@/lib/platform/db/reads";
import type { Settings } from "@/lib/platform/settings/settings";
import { holderColumns, namedActor, readGroupGrants } from "./actors";
import { auditsByProvider, grantedGroups, providedGroups, roleOf } from "./settings";
import { users } from "./tables";

/** Someone as they would be after a single sign-on. */
export interface Person extends Actor {
  groups: string[];
  /** Those of `groups` that hold however they sign in. */
  localGroups: string[];
}

const readHolders = prepareRead([], () => query.select(holderColumns).from(users));

/** The enabled accounts that meet a condition, by name, with their present rights. It is one joined read. */
export async function loadPeopleWhere(db: Queryable, settings: Settings, condition?: SQL): Promise<Person[]> {
  const [people, ofGroups] = await Promise.all([
    readHolders(db, {}, sql`where ${and(condition, isNull(users.disabledAt))} order by name, email`),
    readGroupGrants(db),
  ]);
  const byGroup = groupBy(ofGroups, ({ group }) => group);
  return people.map((user) => {
    const { localGroups, scopes } = user;
    const groups = [...new Set([...localGroups, ...providedGroups(settings, user)])];
    const shared = grantedGroups(settings, groups).flatMap((group) => byGroup.get(group) ?? []);
    const held = [...user.grants, ...shared].map(grantOf);
    const person = { ...namedActor(user), role: roleOf(settings, user), grants: held, scopes, groups, localGroups };
    return withAuditing(person, auditsByProvider(settings, user.groups));
  });
}

export async function loadPeople(db: Queryable, settings: Settings, ids?: string[]): Promise<Person[]> {
  return ids?.length === 0 ? [] : loadPeopleWhere(db, settings, ids && among(users.id, ids));
}
