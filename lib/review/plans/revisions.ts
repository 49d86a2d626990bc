import type { Queryable } from "@/lib/platform/db/database";
import { loadAuthors } from "@/lib/review/authors/accounts";
import type { Author } from "@/lib/review/authors/json";
import { type AuthoredRevision, revisionJson } from "./json";
import { listRevisions } from "./store";
import type { Revision } from "./tables";

export function authored(revisions: Revision[], authorsOf: (revision: number) => Author[]): AuthoredRevision[] {
  return revisions.map((row) => ({ ...revisionJson(row), authors: authorsOf(row.revision) }));
}

/** Oldest first. The caller has authorised the plan. */
export async function authoredRevisions(db: Queryable, planId: string): Promise<AuthoredRevision[]> {
  return authored(...(await Promise.all([listRevisions(db, planId), loadAuthors(db, planId)])));
}
