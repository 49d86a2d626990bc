/** Carries what masking learns from one file to the others. */
import { and, eq, ne, sql } from "drizzle-orm";
import { apps, Work } from "@/lib/apps/tables";
import { among, inBatches } from "@/lib/db/columns";
import type { Queryable, Transaction } from "@/lib/db/database";
import { type Runtime, shared } from "@/lib/runtime/runtime";
import type { Knowledge, Lessons } from "@/lib/secrets/model";
import { packDigests } from "@/lib/versions/manifest";
import { rulesId } from "./rules";
import { knownSecrets, readableValues } from "./tables";

/** Writers share it and the search for new secrets passes through it, so each value is seen by one or the other. */
export const KNOWLEDGE_LOCK = 7_003;

/** Raw secrets that an app's next scrub follows into substrings. A restart loses them; their digests stay. */
export function secretsToFollow(runtime: Runtime): Map<string, Set<string>> {
  return shared(runtime, "secrets-to-follow", () => new Map());
}

export async function knownAmong(db: Queryable, digests: readonly string[]): Promise<string[]> {
  const known: string[] = [];
  for (const batch of inBatches(digests, 20_000)) {
    const rows = await db
      .selectDistinct({ digest: knownSecrets.digest })
      .from(knownSecrets)
      .where(among(knownSecrets.digest, batch));
    for (const { digest } of rows) known.push(digest);
  }
  return known;
}

/** Says whether any was new to the app. */
async function rememberDigests(
  tx: Transaction,
  appId: string,
  rules: string,
  digests: readonly string[],
): Promise<boolean> {
  if (digests.length === 0) return false;
  const { rowCount } = await tx.execute(sql`
    insert into known_secrets (digest, app_id, rules) select unnest(${sql.param(digests)}::text[]), ${appId}, ${rules}
    on conflict (digest, app_id) do update set rules = excluded.rules, spread = false where known_secrets.rules <> excluded.rules`);
  return Boolean(rowCount);
}

async function pathsOf(db: Queryable, appId: string): Promise<string[]> {
  return (await db.select({ paths: apps.maskPaths }).from(apps).where(eq(apps.id, appId)))[0]?.paths ?? [];
}

export interface Masked {
  lessons: Lessons;
  /** Digests of what the previous rules took for secrets in these files, and the present ones do not. */
  released?: string[];
}

/**
 * Masks files of an app with all that is known, then stores them together with what they teach. `mask` runs again if
 * it left a known secret readable, so that none is ever stored. `store` runs with the app's row locked.
 */
export async function maskAndStore<Result extends Masked, Stored>(
  runtime: Runtime,
  appId: string,
  mask: (knowledge: Knowledge) => Promise<Result>,
  store: (tx: Transaction, result: Result) => Promise<Stored>,
): Promise<Stored> {
  const knowledge: Knowledge = { paths: await pathsOf(runtime.db, appId), digests: [] };
  const rules = rulesId(runtime);
  for (;;) {
    const result = await mask(knowledge);
    const { learned, readable, secrets } = result.lessons;
    if (result.released?.length) {
      await runtime.db
        .delete(knownSecrets)
        .where(and(among(knownSecrets.digest, result.released), ne(knownSecrets.rules, rules)));
    }
    const done = await runtime.db.transaction(async (tx) => {
      await tx.execute(sql`select pg_advisory_xact_lock_shared(${KNOWLEDGE_LOCK})`);
      const [app] = await tx.select().from(apps).where(eq(apps.id, appId)).for("update");
      if (!app) throw new Error("The app is no longer in the index.");
      const used = new Set(knowledge.digests);
      const missed = (await knownAmong(tx, readable)).filter((digest) => !used.has(digest));
      if (missed.length > 0 || app.maskPaths.length > knowledge.paths.length) {
        knowledge.digests = knowledge.digests.concat(missed);
        knowledge.paths = app.maskPaths;
        return undefined;
      }
      const maskPaths = [...new Set([...app.maskPaths, ...learned.paths])];
      const taught =
        (await rememberDigests(tx, appId, rules, learned.digests)) || maskPaths.length > app.maskPaths.length;
      const following = secretsToFollow(runtime);
      const scrub = (taught || following.has(appId)) && app.hasContent;
      if (taught && (scrub || app.work > Work.none))
        following.set(appId, new Set([...(following.get(appId) ?? []), ...secrets.raw]));
      if (readable.length > 0) await tx.insert(readableValues).values({ appId, digests: packDigests(readable) });
      await tx
        .update(apps)
        .set({
          maskPaths,
          hasContent: true,
          ...(scrub && { scrubsWanted: app.scrubsWanted + 1, work: Math.max(app.work, Work.history) }),
        })
        .where(eq(apps.id, appId));
      return { stored: await store(tx, result), taught };
    });
    if (!done) continue;
    if (done.taught) runtime.jobs.wake("index");
    return done.stored;
  }
}
