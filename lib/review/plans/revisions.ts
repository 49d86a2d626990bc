import type { Queryable } from "@/lib/platform/db/database";
import { loadAuthors } from "@/lib/review/authors/accounts";
import { type AuthoredRevision, revisionJson } from "./json";
import { listRevisions } from "./store";

/** Oldest first. The caller has authorised the plan. */
export async function authoredRevisions(db: Queryable, planId: string): Promise<AuthoredRevision[]> {
  const revisions = await listRevisions(db, planId);
  const authorsOf = await loadAuthors(db, planId);
  return revisions.map((row) => ({ ...revisionJson(row), authors: authorsOf(row.revision) }));
}
