/** The one way in for masked data: it carries what each file teaches to the others. */

import { and, asc, ne, sql } from "drizzle-orm";
import type { Knowledge, Lessons, RawSecrets } from "@/lib/core/secrets/model";
import { columnsOf } from "@/lib/platform/db/bulk";
import { among, inBatches } from "@/lib/platform/db/columns";
import type { Transaction } from "@/lib/platform/db/database";
import type { Runtime } from "@/lib/platform/runtime/runtime";
import { packDigests } from "@/lib/state/apps/manifest";
import { type App, apps, Work } from "@/lib/state/apps/tables";
import { pick } from "@/lib/state/apps/version-store";
import { KNOWLEDGE_LOCK, knownAmong, markedPathsOf, releasedSecrets, secretsToFollow } from "./knowledge";
import { rulesId } from "./rules";
import { knownSecrets, readableValues } from "./tables";

const SECRETS_PER_TRANSACTION = 1500;

export interface Masked {
  lessons: Lessons;
  /** Digests of what the previous rules took for secrets in these files, and the present ones do not. */
  released?: string[];
}

/** What one app's files are to be masked with. */
export interface Briefing {
  appId: string;
  knowledge: Knowledge;
  secrets: RawSecrets;
}

interface Outcome {
  app: App;
  /** The app's, before these lessons. */
  marked: string[];
  lessons: Lessons;
}

/** Those that must be masked again, with their briefings brought up to date. */
async function underBriefed(
  tx: Transaction,
  outcomes: Outcome[],
  briefings: Map<string, Briefing>,
): Promise<Briefing[]> {
  const stored = await knownAmong(tx, [...new Set(outcomes.flatMap(({ lessons }) => lessons.readable))]);
  const known = new Set([...stored, ...outcomes.flatMap(({ lessons }) => lessons.learned.digests)]);
  return outcomes.flatMap(({ app, marked, lessons }) => {
    const briefing = briefings.get(app.id);
    if (!briefing) return [];
    const { paths, digests } = briefing.knowledge;
    const used = new Set(digests);
    const missed = lessons.readable.filter((digest) => known.has(digest) && !used.has(digest));
    if (missed.length === 0 && marked.length <= paths.length) return [];
    briefing.knowledge = { paths: marked, digests: digests.concat(missed) };
    return [briefing];
  });
}

/** Gives the apps to which any digest was new. */
async function rememberDigests(tx: Transaction, rules: string, outcomes: Outcome[]): Promise<Set<string>> {
  const learned = outcomes.flatMap(({ app, lessons }) =>
    lessons.learned.digests.map((digest) => ({ digest, appId: app.id })),
  );
  const taught = new Set<string>();
  for (const batch of inBatches(learned, 10_000)) {
    const { rows } = await tx.execute<{ app_id: string }>(sql`
      with added as (
        insert into known_secrets (digest, app_id, rules) select distinct *, ${rules} from ${columnsOf(batch, ["digest", "appId"])}
        on conflict (digest, app_id) do update set rules = excluded.rules, spread = false where known_secrets.rules <> excluded.rules
        returning app_id)
      select distinct app_id from added`);
    for (const row of rows) taught.add(row.app_id);
  }
  return taught;
}

/** Orders a scrub of each app that already held something and has now been taught more. Says whether any was taught. */
async function remember(runtime: Runtime, tx: Transaction, outcomes: Outcome[], storing = true): Promise<boolean> {
  const newDigests = await rememberDigests(tx, rulesId(runtime), outcomes);
  const following = secretsToFollow(runtime);
  const rows = outcomes.map(({ app, marked, lessons }) => {
    const paths = [...new Set([...marked, ...lessons.learned.paths])];
    const grown = paths.length > marked.length;
    const taught = grown || newDigests.has(app.id);
    const scrub = taught && app.hasContent;
    if (scrub || (taught && app.work > Work.none))
      following.set(app.id, new Set([...(following.get(app.id) ?? []), ...lessons.secrets.raw]));
    return { id: app.id, paths: grown ? JSON.stringify(paths) : null, scrub, taught };
  });
  const readable = outcomes.flatMap(({ app, lessons }) =>
    lessons.readable.length > 0 ? [{ appId: app.id, digests: packDigests(lessons.readable) }] : [],
  );
  if (readable.length > 0) await tx.insert(readableValues).values(readable);
  await tx.execute(sql`
    update apps set mask_paths = coalesce(given.paths, mask_paths), has_content = has_content or ${storing},
      scrubs_wanted = scrubs_wanted + given.scrub::boolean::int,
      work = case when given.scrub::boolean then greatest(work, ${Work.history}) else work end
    from ${columnsOf(rows, ["id", "paths", "scrub"])} as given (id, paths, scrub) where apps.id = given.id`);
  return rows.some(({ taught }) => taught);
}

/** Locks the apps' rows, and shares the lock on what is known. */
async function lockOutcomes(tx: Transaction, lessons: ReadonlyMap<string, Lessons>): Promise<Outcome[]> {
  const appIds = [...lessons.keys()];
  await tx.execute(sql`select pg_advisory_xact_lock_shared(${KNOWLEDGE_LOCK})`);
  const locked = await tx.select().from(apps).where(among(apps.id, appIds)).orderBy(asc(apps.id)).for("update");
  if (locked.length < appIds.length) throw new Error("The app is no longer in the index.");
  const marked = await markedPathsOf(tx, appIds);
  return locked.flatMap((app) =>
    pick(lessons, [app.id]).map((own) => ({ app, marked: marked.get(app.id) ?? [], lessons: own })),
  );
}

/** Too many secrets for one short transaction are learned ahead of it, as if smaller files had taught them. */
async function learnAhead(runtime: Runtime, appId: string, lessons: Lessons): Promise<Lessons> {
  if (lessons.learned.digests.length <= SECRETS_PER_TRANSACTION) return lessons;
  for (const digests of inBatches(lessons.learned.digests, SECRETS_PER_TRANSACTION)) {
    const part = new Map([[appId, { ...lessons, learned: { paths: [], digests }, readable: [] }]]);
    const taught = await runtime.db.transaction(async (tx) =>
      remember(runtime, tx, await lockOutcomes(tx, part), false),
    );
    if (taught) runtime.jobs.wake("index");
  }
  return { ...lessons, learned: { ...lessons.learned, digests: [] } };
}

/**
 * Masks files of several apps with all that is known, then stores them together with what they teach. `mask` runs
 * again for any that left a known secret readable, so that none is ever stored. `store` runs with the apps' rows locked.
 */
export async function maskAndStoreAll<Result extends Masked, Stored>(
  runtime: Runtime,
  appIds: string[],
  mask: (briefings: Briefing[]) => Promise<Result[]>,
  store: (tx: Transaction, results: Result[]) => Promise<Stored>,
): Promise<Stored> {
  const { db } = runtime;
  const paths = await markedPathsOf(db, appIds);
  let waiting = appIds.map(
    (appId): Briefing => ({
      appId,
      knowledge: { paths: paths.get(appId) ?? [], digests: [] },
      secrets: { raw: [...(secretsToFollow(runtime).get(appId) ?? [])] },
    }),
  );
  const briefings = new Map(waiting.map((briefing) => [briefing.appId, briefing]));
  const results = new Map<string, Result>();
  const lessons = new Map<string, Lessons>();
  for (;;) {
    const masked = await mask(waiting);
    const released = masked.flatMap((result) => result.released ?? []);
    for (const digest of released) releasedSecrets(runtime).add(digest);
    if (released.length > 0)
      await db
        .delete(knownSecrets)
        .where(and(among(knownSecrets.digest, released), ne(knownSecrets.rules, rulesId(runtime))));
    for (const [index, result] of masked.entries()) {
      const appId = waiting[index]?.appId ?? "";
      results.set(appId, result);
      lessons.set(appId, await learnAhead(runtime, appId, result.lessons));
    }
    const done = await db.transaction(async (tx) => {
      const outcomes = await lockOutcomes(tx, lessons);
      waiting = await underBriefed(tx, outcomes, briefings);
      if (waiting.length > 0) return undefined;
      return { taught: await remember(runtime, tx, outcomes), stored: await store(tx, pick(results, appIds)) };
    });
    if (!done) continue;
    if (done.taught) runtime.jobs.wake("index");
    return done.stored;
  }
}

/** For one file of one app. */
export function maskAndStore<Result extends Masked, Stored>(
  runtime: Runtime,
  appId: string,
  mask: (knowledge: Knowledge) => Promise<Result>,
  store: (tx: Transaction, result: Result) => Promise<Stored>,
): Promise<Stored> {
  return maskAndStoreAll(
    runtime,
    [appId],
    (briefings) => Promise.all(briefings.map(({ knowledge }) => mask(knowledge))),
    (tx, [result]) => store(tx, result as Result),
  );
}
