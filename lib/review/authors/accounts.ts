/** From the handles that revisions name to the accounts that have them now. */

import { type AnyColumn, type SQL, sql } from "drizzle-orm";
import { among } from "@/lib/platform/db/columns";
import type { Queryable } from "@/lib/platform/db/database";
import { prepareRead, query } from "@/lib/platform/db/reads";
import type { Author } from "./json";

/** Over a row of `revision_authors` called `named`. */
const matchingAccounts = sql`users as account
  where account.email = any(named.spellings) or account.aliases && named.spellings`;
const ownerCounts = sql`named.token_owner_id is not null and not exists (select from ${matchingAccounts})`;

/** The ids of the people whom any revision of the plan names. */
export function namedAuthorIds(planId: AnyColumn): SQL<string[]> {
  return sql`array(select found.id from revision_authors as named, lateral (select id from ${matchingAccounts}) as found
    where named.plan_id = ${planId})`;
}

/** The ids of the people whose tokens submitted a revision that names no known account. */
export function presumedAuthorIds(planId: AnyColumn): SQL<string[]> {
  return sql`array(select token_owner_id from revision_authors as named where named.plan_id = ${planId} and ${ownerCounts})`;
}

export function hasVouchedAuthor(plan: { id: AnyColumn; revision: AnyColumn }): SQL<boolean> {
  return sql`exists (select from revision_authors as named
    where named.plan_id = ${plan.id} and named.revision = ${plan.revision} and named.vouched)`;
}

/** Whether this person is a named or a presumed author. */
export function authoredBy(planId: AnyColumn, userId: string): SQL {
  return sql`${planId} in (select named.plan_id from revision_authors as named
    where named.spellings && (select aliases || email from users where id = ${userId})
      or (named.token_owner_id = ${userId} and ${ownerCounts}))`;
}

export type NamedAuthor = Author & { planId: string; revision: number };

const readAuthors = prepareRead(["planIds"], ({ planIds }) => {
  const person = sql`json_build_object('id', id, 'name', name, 'email', email)`;
  return query
    .select({
      planId: sql<string>`plan_id`,
      revision: sql<number>`revision`,
      name: sql<Author["name"]>`name`,
      vouched: sql<boolean>`vouched`,
      accounts: sql<
        Author["accounts"]
      >`(select coalesce(json_agg(${person} order by email), '[]') from ${matchingAccounts})`,
      tokenOwner: sql<
        Author["tokenOwner"]
      >`(select ${person} from users where id = named.token_owner_id and ${ownerCounts})`,
    })
    .from(sql`revision_authors as named`)
    .where(among(sql`plan_id`, planIds))
    .orderBy(sql`position, plan_id, revision`);
});

/** Of every revision, the main one of each first. The caller has authorised the plans. */
export function authorsOfPlans(db: Queryable, planIds: string[]): Promise<NamedAuthor[]> {
  return readAuthors(db, { planIds });
}

/** Gives each revision's authors. */
export async function loadAuthors(db: Queryable, planId: string): Promise<(revision: number) => Author[]> {
  const rows = await authorsOfPlans(db, [planId]);
  return (wanted) => rows.flatMap(({ planId: _, revision, ...author }) => (revision === wanted ? [author] : []));
}
