/** What is known of secrets between files. The database has it all, and each process keeps a copy level with that. */
import { and, gt, type SQL, sql } from "drizzle-orm";
import pLimit, { type LimitFunction } from "p-limit";
import { FactTable, type FactView } from "@/lib/core/secrets/fact-table";
import { factKinds, packFinder, unpackFact } from "@/lib/core/secrets/facts";
import type { NewFact } from "@/lib/core/secrets/model";
import type { Probe } from "@/lib/core/secrets/sketch";
import { columnsOf } from "@/lib/platform/db/bulk";
import { among, inBatches } from "@/lib/platform/db/columns";
import type { Queryable, Transaction } from "@/lib/platform/db/database";
import { type Runtime, shared } from "@/lib/platform/runtime/runtime";
import { rulesStamp } from "./stored-rules";
import { factProgress, facts } from "./tables";

declare module "@/lib/platform/runtime/runtime" {
  interface Memory {
    facts: { table: FactTable; upTo: number; epoch: number; turn: LimitFunction };
    probes: Map<number, { probe: Probe; at: number }>;
  }
}

/** Facts are added under it, so that they commit in the order of their ids. */
const LEARNING_LOCK = 7_004;
/** Stands for the rules of a secret that an admin declared, which no change of rules releases. */
export const DECLARED = "declared";
const FACTS_PER_STATEMENT = 1500;

export interface KnownFacts {
  view: FactView;
  /** The id of the newest. */
  upTo: number;
}

export function currentFacts(runtime: Runtime): Promise<KnownFacts> {
  const { db, hasher } = runtime;
  const copy = shared(runtime, "facts", () => ({ table: new FactTable(), upTo: 0, epoch: 0, turn: pLimit(1) }));
  return copy.turn(async () => {
    const [{ epoch } = copy] = await db.select().from(factProgress);
    if (epoch !== copy.epoch) Object.assign(copy, { table: new FactTable(), upTo: 0, epoch });
    for (;;) {
      const { id, kind, digest, appId, finder } = facts;
      const rows = await db
        .select({ id, kind, digest, appId, finder })
        .from(facts)
        .where(gt(id, copy.upTo))
        .orderBy(id)
        .limit(FACTS_PER_STATEMENT);
      for (const row of rows) copy.table.add(unpackFact(row, hasher), row.appId);
      copy.upTo = rows.at(-1)?.id ?? copy.upTo;
      if (rows.length < FACTS_PER_STATEMENT) return { view: copy.table.view(), upTo: copy.upTo };
    }
  });
}

/**
 * The probes of the facts that this process learned lately, by id. They only save work: a fact whose probe was lost
 * with its process has everything scrubbed.
 */
export function recentProbes(runtime: Runtime): Map<number, { probe: Probe; at: number }> {
  return shared(runtime, "probes", () => new Map());
}

export async function lockLearning(tx: Transaction): Promise<void> {
  await tx.execute(sql`select pg_advisory_xact_lock(${LEARNING_LOCK})`);
}

interface Taught {
  appId: string;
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
  const probeOf = new Map(rows.map(({ digest, kind, appId, probe }) => [digest + kind + appId, probe]));
  const added = await tx.execute<{ id: string; name: string }>(sql`
    with added as (
      insert into facts (digest, kind, app_id, finder, rules)
      select *, ${rules} from ${columnsOf(rows, ["digest", "kind", "appId", "finder"])} on conflict do nothing returning *),
    superseded as (
      delete from facts where kind = 'inherited' and digest = any(array(select digest from added where kind = 'secret')))
    select id, digest || kind || app_id as name from added`);
  for (const { id, name } of added.rows) {
    const probe = probeOf.get(name);
    if (probe) recentProbes(runtime).set(Number(id), { probe, at: Date.now() });
  }
}

/**
 * Facts commit ahead of the file that taught them, which does no harm if that is then not stored. `stamp` is that of
 * the stored rules when the masking began. Exemptions are learned only if it is given and still holds.
 */
export async function learn(runtime: Runtime, taught: Taught[], rules: string, stamp?: string): Promise<void> {
  for (const batch of inBatches(taught, FACTS_PER_STATEMENT)) {
    await runtime.db.transaction(async (tx) => {
      await lockLearning(tx);
      const certain = batch.filter(({ fact }) => fact.kind !== "exempt");
      const stands = certain.length === batch.length || (await rulesStamp(tx)) === stamp;
      await addFacts(tx, runtime, stands ? batch : certain, rules);
    });
  }
  if (taught.length > 0) runtime.jobs.wake("index");
}

/** For what an admin says is secret. A fact that a file taught earlier no longer depends on that file. */
export async function learnDeclared(
  tx: Transaction,
  runtime: Runtime,
  appId: string,
  declared: NewFact[],
): Promise<void> {
  await lockLearning(tx);
  for (const batch of inBatches(declared, FACTS_PER_STATEMENT)) {
    await addFacts(
      tx,
      runtime,
      batch.map((fact) => ({ appId, fact })),
      DECLARED,
    );
    const same = and(
      among(
        facts.digest,
        batch.map(({ digest }) => digest),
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
  return (await db.selectDistinct({ digest: facts.digest }).from(facts).where(secret)).map(({ digest }) => digest);
}
