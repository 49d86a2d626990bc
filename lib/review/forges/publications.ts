/** What the rest of Statehouse says it wants on a pull request. `jobs.ts` makes it so. */

import { eq, type SQL, sql } from "drizzle-orm";
import type { PgUpdateSetSource } from "drizzle-orm/pg-core";
import { withoutCredentials } from "@/lib/core/repository/address";
import type { ForgeKind } from "@/lib/core/repository/kinds";
import { storable } from "@/lib/platform/db/columns";
import type { Queryable } from "@/lib/platform/db/database";
import { prepareRead, query } from "@/lib/platform/db/reads";
import type { WantedState } from "./clients/model";
import { allForges, locatePublication } from "./locate";
import { type Published, publications, statuses } from "./tables";

export interface Wanted {
  /** Whatever identifies the thing published. Each has its own comment. */
  subject: string;
  repository: string;
  pullRequest: number | null;
  /** The full hash. */
  commit: string;
  state: WantedState;
  /** Plain text, cut to the forge's limit. */
  description: string;
  url: string;
  /** Markdown, whose end is cut if it is too long. Put users' text through `commentText`. Null leaves it as it is. */
  comment: string | null;
}

export interface PublicationState {
  /** `published` means that the latest wish, status and comment, has reached the forge. */
  progress: "published" | "queued" | "failing" | "no-forge";
  forge: { kind: ForgeKind; url: string } | null;
  /** The last status that the forge confirmed. It is another subject's, if a worse one shares the commit. */
  last: Published | null;
  /** Why it is not published, with the next step. */
  problem: string | null;
  nextAttemptAt: string | null;
}

const queued: PgUpdateSetSource<typeof publications> = {
  version: sql`${publications.version} + 1`,
  dueAt: sql`now()`,
  attempts: 0,
};

export async function queueAgain(db: Queryable, which: SQL | undefined): Promise<void> {
  await db.update(publications).set(queued).where(which);
}

/** Call it in the transaction that changes the result. Repeating a wish costs no request. */
export async function wantPublished(tx: Queryable, wanted: Wanted): Promise<void> {
  const wish = {
    repository: storable(withoutCredentials(wanted.repository)),
    pullRequest: wanted.pullRequest,
    commit: storable(wanted.commit.toLowerCase()),
    state: wanted.state,
    description: storable(wanted.description),
    url: wanted.url,
    comment: wanted.comment === null ? null : storable(wanted.comment),
  };
  const differences = Object.entries(wish).map(
    ([name, value]) => sql`${publications[name as keyof typeof wish]} is distinct from ${value}`,
  );
  const address = sql`case when ${publications.repository} = ${wish.repository} then ${publications.address} end`;
  await tx
    .insert(publications)
    .values({ subject: wanted.subject, ...wish, dueAt: sql`now()` })
    .onConflictDoUpdate({
      target: publications.subject,
      set: { ...wish, ...queued, address, wantedAt: sql`now()` },
      setWhere: sql.join(differences, sql` or `),
    });
}

/** Posts it even if nothing has changed. A new run of CI needs this: on GitLab each pipeline has its own status. */
export async function publishAgain(tx: Queryable, subject: string): Promise<void> {
  const [row] = await tx
    .update(publications)
    .set({ ...queued, wantedAt: sql`now()` })
    .where(eq(publications.subject, subject))
    .returning({ commit: publications.commit });
  if (!row) return;
  await tx.update(statuses).set({ repeatAt: sql`now()` }).where(eq(statuses.commit, row.commit));
}

const readPublication = prepareRead(["subject"], ({ subject }) =>
  query.select().from(publications).where(eq(publications.subject, subject)),
);

/** Null if nothing was ever wanted for the subject. */
export async function publicationState(db: Queryable, subject: string): Promise<PublicationState | null> {
  const [[row], connections] = await Promise.all([readPublication(db, { subject }), allForges(db)]);
  if (!row) return null;
  const forge = locatePublication(connections, row)?.forge;
  if (!forge) {
    const problem = `No connected forge covers ${row.repository}. An admin can connect one in Settings → Forges. With several, give the repository's web address.`;
    return { progress: "no-forge", forge: null, last: row.published, problem, nextAttemptAt: null };
  }
  const known = { forge: { kind: forge.kind, url: forge.url }, last: row.published };
  if (row.publishedVersion === row.version)
    return { ...known, progress: "published", problem: null, nextAttemptAt: null };
  const problem =
    row.problem ?? (row.dueAt ? null : "The forge was connected later. Submit the plans again to publish.");
  const next = row.dueAt && new Date(Math.max(row.dueAt.getTime(), forge.pausedUntil?.getTime() ?? 0));
  return { ...known, progress: problem ? "failing" : "queued", problem, nextAttemptAt: next?.toISOString() ?? null };
}
