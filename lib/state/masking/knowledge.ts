/** What is known of secrets between files. The database has it all, and each process keeps a copy level with that. */

import { and, eq, gt, type SQL, sql } from "drizzle-orm";
import pLimit, { type LimitFunction } from "p-limit";
import { groupBy } from "@/lib/core/lists/group-by";
import { inBatches } from "@/lib/core/lists/in-batches";
import { FactTable, type FactView } from "@/lib/core/secrets/fact-table";
import { type FactKind, factKinds, packFinder, unpackFact } from "@/lib/core/secrets/facts";
import type { NewFact } from "@/lib/core/secrets/model";
import type { Probe } from "@/lib/core/secrets/sketch";
import { columnsOf } from "@/lib/platform/db/bulk";
import { among } from "@/lib/platform/db/columns";
import type { Queryable, Transaction } from "@/lib/platform/db/database";
import { prepareRead, query, read } from "@/lib/platform/db/reads";
import { ServiceError } from "@/lib/platform/process/errors";
import { type Runtime, shared } from "@/lib/platform/runtime/runtime";
import { rulesStamp } from "./stored-rules";
import { factProgress, facts } from "./tables";

declare module "@/lib/platform/runtime/runtime" {
  interface Memory {
    facts: { table: FactTable; upTo: number; epoch: number; turn: LimitFunction; next?: Promise<KnownFacts> };
    probes: Map<number, RecentProbe>;
  }
}

/** Facts are added under it, so that they commit in the order of their ids. */
const LEARNING_LOCK = 7_004;
/** Stands for the rules of a secret that an admin declared, which no change of rules releases. */
export const DECLARED = "declared";
const FACTS_PER_STATEMENT = 1500;

interface RecentProbe extends Pick<NewFact, "edges"> {
  probe: Probe;
  at: number;
}

export interface KnownFacts {
  view: FactView;
  /** The id of the newest. */
  upTo: number;
}

const readEpoch = prepareRead([], () => query.select({ epoch: factProgress.epoch }).from(factProgress));

const readFacts = prepareRead(["after"], ({ after }) => {
  const { id, kind, digest, appId, finder } = facts;
  return query
    .select({ id, kind, digest, appId, finder })
    .from(facts)
    .where(gt(id, after))
    .orderBy(id)
    .limit(FACTS_PER_STATEMENT);
});

/** Callers share a read that has yet to begin, so each gets all that was known when it asked. */
export function currentFacts(runtime: Runtime): Promise<KnownFacts> {
  const { db, hasher } = runtime;
  const copy = shared(runtime, "facts", () => ({ table: new FactTable(), upTo: 0, epoch: 0, turn: pLimit(1) }));
  copy.next ??= copy.turn(async () => {
    copy.next = undefined;
    for (;;) {
      const [[{ epoch } = copy], rows] = await Promise.all([readEpoch(db), readFacts(db, { after: copy.upTo })]);
      if (epoch !== copy.epoch) {
        Object.assign(copy, { table: new FactTable(), upTo: 0, epoch });
        continue;
      }
      for (const row of rows) copy.table.add(unpackFact(row, hasher), row.appId);
      copy.upTo = rows.at(-1)?.id ?? copy.upTo;
      if (rows.length < FACTS_PER_STATEMENT) return { view: copy.table.view(), upTo: copy.upTo };
    }
  });
  return copy.next;
}

/**
 * The probes of the facts that this process learned lately, by id. They only save work: a fact whose probe was lost
 * with its process has everything scrubbed.
 */
export function recentProbes(runtime: Runtime): Map<number, RecentProbe> {
  return shared(runtime, "probes", () => new Map());
}

export async function lockLearning(tx: Transaction): Promise<void> {
  await tx.execute(sql`select pg_advisory_xact_lock(${LEARNING_LOCK})`);
}

export interface Taught {
  appId: string;
  /** The id of the newest fact that was known when this one was worked out. */
  factsUpTo: number;
  fact: NewFact;
}

function scopeOf({ appId, fact }: Taught): string {
  return factKinds[fact.kind] === "app" ? appId : "";
}

/** The caller holds `lockLearning`. */
async function addFacts(tx: Transaction, runtime: Runtime, taught: Taught[], rules: string): Promise<void> {
  if (taught.length === 0) return;
  const rows = taught.map((one) => ({
    ...one.fact,
    appId: scopeOf(one),
    finder: packFinder(one.fact, runtime.hasher),
  }));
  const byName = new Map(rows.map((row) => [row.digest + row.kind + row.appId, row]));
  const added = await tx.execute<{ id: string; name: string }>(sql`
    with added as (
      insert into facts (digest, kind, app_id, finder, rules)
      select *, ${rules} from ${columnsOf(rows, ["digest", "kind", "appId", "finder"])} on conflict do nothing returning *),
    superseded as (
      delete from facts where kind = 'inherited' and digest = any(array(select digest from added where kind = 'secret')))
    select id, digest || kind || app_id as name from added`);
  for (const { id, name } of added.rows) {
    const { probe, edges } = byName.get(name) ?? {};
    if (probe) recentProbes(runtime).set(Number(id), { probe, edges, at: Date.now() });
  }
}

/** The facts of a kind that came after the masking of any of these had begun. */
function learnedMeanwhile(db: Queryable, kind: FactKind, taught: Taught[]): Promise<(typeof facts.$inferSelect)[]> {
  const oldest = taught.reduce((least, { factsUpTo }) => Math.min(least, factsUpTo), Number.MAX_SAFE_INTEGER);
  return db
    .select()
    .from(facts)
    .where(and(gt(facts.id, oldest), eq(facts.kind, kind)));
}

/** Whether a word was guessed meanwhile that may cover a part of one of these secrets. */
async function missedGuess(tx: Transaction, { hasher }: Runtime, taught: Taught[]): Promise<boolean> {
  const secrets = taught.filter(({ fact }) => fact.edges?.length);
  if (secrets.length === 0) return false;
  const newestWith = new Map<string, number>();
  for (const row of await learnedMeanwhile(tx, "generated", secrets))
    for (const edge of unpackFact(row, hasher).related)
      newestWith.set(edge, Math.max(row.id, newestWith.get(edge) ?? 0));
  return secrets.some(({ fact, factsUpTo }) => fact.edges?.some((edge) => (newestWith.get(edge) ?? 0) > factsUpTo));
}

/** Whether another file taught a secret meanwhile, of which one of these guesses may cover a part. */
async function missedSecret(runtime: Runtime, taught: Taught[]): Promise<boolean> {
  const guesses = taught.filter(({ fact }) => fact.kind === "generated");
  if (guesses.length === 0) return false;
  const guessedIn = groupBy(
    guesses.flatMap(({ appId, fact }) => fact.related.map((edge) => ({ edge, appId }))),
    ({ edge }) => edge,
  );
  const own = new Set(taught.map(({ appId, fact }) => appId + fact.digest));
  return (await learnedMeanwhile(runtime.db, "secret", guesses)).some(({ id, digest }) => {
    // Another process's secret could have any edges.
    const edges = recentProbes(runtime).get(id)?.edges ?? [...guessedIn.keys()];
    return edges.some((edge) => guessedIn.get(edge)?.some(({ appId }) => !own.has(appId + digest)));
  });
}

/**
 * Facts commit ahead of the file that taught them, which does no harm if that is then not stored. `stamp` is that of
 * the stored rules when the masking began. Exemptions are learned only if it is given and still holds.
 *
 * False if a secret and a guess that may overlap were worked out side by side. No scrub would find what such a guess
 * leaves of the secret, so the files must be masked again.
 */
export async function learn(runtime: Runtime, taught: Taught[], rules: string, stamp?: string): Promise<boolean> {
  // Guesses go last, so that whoever knows one knows the secrets beside it too.
  const ordered = taught.toSorted((a, b) => Number(a.fact.kind === "generated") - Number(b.fact.kind === "generated"));
  for (const batch of inBatches(ordered, FACTS_PER_STATEMENT)) {
    const added = await runtime.db.transaction(async (tx) => {
      await lockLearning(tx);
      if (await missedGuess(tx, runtime, batch)) return false;
      const certain = batch.filter(({ fact }) => fact.kind !== "exempt");
      const stands = certain.length === batch.length || (await rulesStamp(tx)) === stamp;
      await addFacts(tx, runtime, stands ? batch : certain, rules);
      return true;
    });
    if (!added) return false;
  }
  if (taught.length > 0) runtime.jobs.wake("index");
  return !(await missedSecret(runtime, taught));
}

/** For what an admin says is secret. A fact that a file taught earlier no longer depends on that file. */
export async function learnDeclared(tx: Transaction, runtime: Runtime, declared: Taught[]): Promise<void> {
  await lockLearning(tx);
  if (await missedGuess(tx, runtime, declared))
    throw new ServiceError("conflict", "A file that may hold this value was read just now. Mark the value again.");
  for (const batch of inBatches(declared, FACTS_PER_STATEMENT)) {
    await addFacts(tx, runtime, batch, DECLARED);
    const same = and(
      among(
        facts.digest,
        batch.map(({ fact }) => fact.digest),
      ),
      among(facts.kind, ["secret", "word"]),
    );
    await tx.update(facts).set({ rules: DECLARED, released: false }).where(same);
  }
}

/** Says whether there were any. Each process then loads the rest afresh. */
export async function forgetFacts(tx: Transaction, which: SQL | undefined): Promise<boolean> {
  const removed = await tx.delete(facts).where(which).returning({ id: facts.id });
  if (removed.length > 0) await tx.update(factProgress).set({ epoch: sql`${factProgress.epoch} + 1` });
  return removed.length > 0;
}

export async function secretsAmong(db: Queryable, digests: readonly string[]): Promise<string[]> {
  const secret = and(among(facts.digest, digests), among(facts.kind, ["secret", "inherited", "word"]));
  return (await read(db, query.selectDistinct({ digest: facts.digest }).from(facts).where(secret))).map(
    ({ digest }) => digest,
  );
}
