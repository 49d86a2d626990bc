/** The people whom rules name as approvers, without reading everyone else. */
import { sql } from "drizzle-orm";
import { loadPeopleWhere, type Person } from "@/lib/access/auth/people";
import { users } from "@/lib/access/auth/tables";
import { type Circle, isIn } from "@/lib/access/owners/ownership";
import { namerAmong } from "@/lib/core/people/namesakes";
import type { Queryable } from "@/lib/platform/db/database";
import type { Settings } from "@/lib/platform/settings/settings";

export interface Candidates {
  /** By name. */
  in(circle: Circle): Person[];
  nameOf(person: Person): string;
}

/** It makes no query for no circles. Namesakes are read too, so that a candidate is told apart from them. */
export async function loadCandidates(db: Queryable, settings: Settings, circles: Circle[]): Promise<Candidates> {
  const ids = [...new Set(circles.flatMap(({ people }) => people))];
  const groups = [...new Set(circles.flatMap((circle) => circle.groups))];
  // The provider's groups are JSON text. A false match costs only a row, since `isIn` decides.
  const quoted = groups.map((group) => JSON.stringify(group));
  const condition = sql`${users.name} in (select member.name from users as member
    where member.id = any(${sql.param(ids)}::text[]) or member.local_groups && ${sql.param(groups)}::text[]
      or exists (select from unnest(${sql.param(quoted)}::text[]) as quoted where strpos(member.groups, quoted) > 0))`;
  const people = ids.length + groups.length > 0 ? await loadPeopleWhere(db, settings, condition) : [];
  const members = new Map<string, Person[]>();
  return {
    in(circle) {
      const name = JSON.stringify(circle);
      const found = members.get(name) ?? people.filter((person) => isIn(circle, person));
      members.set(name, found);
      return found;
    },
    nameOf: namerAmong(people),
  };
}
