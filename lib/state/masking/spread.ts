import { asc, eq, gt, inArray, sql } from "drizzle-orm";
import { among, inBatches } from "@/lib/platform/db/columns";
import type { Database } from "@/lib/platform/db/database";
import { unpackDigests } from "@/lib/state/apps/manifest";
import { apps, Work } from "@/lib/state/apps/tables";
import { KNOWLEDGE_LOCK } from "./knowledge";
import { knownSecrets, readableValues } from "./tables";

const ROWS_PER_PAGE = 200;
const SECRETS_PER_STATEMENT = 1500;

async function* readablePages(db: Database): AsyncGenerator<(typeof readableValues.$inferSelect)[]> {
  for (let after = 0; ; ) {
    const rows = await db
      .select()
      .from(readableValues)
      .where(gt(readableValues.id, after))
      .orderBy(asc(readableValues.id))
      .limit(ROWS_PER_PAGE);
    yield rows;
    if (rows.length < ROWS_PER_PAGE) return;
    after = rows.at(-1)?.id ?? after;
  }
}

/** Orders a scrub of each app that holds, readable, a value that has since turned out to be a secret. */
export async function spreadNewSecrets(db: Database): Promise<void> {
  const rows = await db
    .select({ digest: knownSecrets.digest })
    .from(knownSecrets)
    .where(eq(knownSecrets.spread, false));
  if (rows.length === 0) return;
  const secrets = new Set(rows.map(({ digest }) => digest));
  await db.execute(sql`select pg_advisory_xact_lock(${KNOWLEDGE_LOCK})`);
  const holders = new Set<string>();
  for await (const page of readablePages(db)) {
    for (const { appId, digests } of page) {
      if (!holders.has(appId) && unpackDigests(digests).some((digest) => secrets.has(digest))) holders.add(appId);
    }
  }
  await db
    .update(apps)
    .set({ scrubsWanted: sql`${apps.scrubsWanted} + 1`, work: sql`greatest(${apps.work}, ${Work.history})` })
    .where(
      inArray(
        apps.id,
        db
          .select({ id: apps.id })
          .from(apps)
          .where(among(apps.id, [...holders]))
          .orderBy(asc(apps.id))
          .for("update"),
      ),
    );
  // Last, so that a run that is cut off is only done again.
  for (const digests of inBatches([...secrets], SECRETS_PER_STATEMENT))
    await db.update(knownSecrets).set({ spread: true }).where(among(knownSecrets.digest, digests));
}
