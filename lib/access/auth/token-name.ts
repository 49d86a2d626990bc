import { sql } from "drizzle-orm";
import { looksLikeAddress } from "@/lib/core/permissions/token-name";
import type { Queryable } from "@/lib/platform/db/database";
import { users } from "./tables";

const OWN_NAMES = /^(statehouse( .*)?|admin-token|anonymous|someone)$/i;

/** Whether a token of this name would pass for a person, or for Statehouse itself, where only the name is recorded. */
export async function readsAsAnother(db: Queryable, name: string): Promise<boolean> {
  if (looksLikeAddress(name) || OWN_NAMES.test(name)) return true;
  const namesOfPerson = sql`lower(${users.name}), lower(split_part(${users.name}, ' ', 1)), split_part(${users.email}, '@', 1)`;
  return (await db.$count(users, sql`lower(${name}) in (${namesOfPerson})`)) > 0;
}
