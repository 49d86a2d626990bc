import { type Actor, type AppName, matchesApp } from "@/lib/core/permissions/access";
import type { Queryable } from "@/lib/platform/db/database";
import { prepareRead, query } from "@/lib/platform/db/reads";
import { type Ownership, ownerships } from "./tables";

/** People, by their ids, and groups, by their names. */
export type Circle = Pick<Ownership, "people" | "groups">;

export const loadOwnerships: (db: Queryable) => Promise<Ownership[]> = prepareRead([], () =>
  query.select().from(ownerships).orderBy(ownerships.pattern),
);

/** Every pattern that matches adds its owners. */
export function ownersOf(all: readonly Ownership[], app: AppName): Circle {
  const matching = all.filter(({ pattern }) => matchesApp(pattern, app));
  return {
    people: [...new Set(matching.flatMap(({ people }) => people))],
    groups: [...new Set(matching.flatMap(({ groups }) => groups))],
  };
}

export function isIn(circle: Circle, { id, groups = [] }: Pick<Actor, "id" | "groups">): boolean {
  return circle.people.includes(id) || circle.groups.some((group) => groups.includes(group));
}

/** Only a person who has signed in acts as an owner. Owning gives no role. */
export function isOwner(owners: Circle, actor: Actor): boolean {
  return actor.kind === "user" && isIn(owners, actor);
}

export async function ownsApp(db: Queryable, actor: Actor, app: AppName): Promise<boolean> {
  return isOwner(ownersOf(await loadOwnerships(db), app), actor);
}
