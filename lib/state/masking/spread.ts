/** Carries new facts to what is already stored. One that is nowhere else, such as a fresh token, orders no work. */
import { eq, sql } from "drizzle-orm";
import { groupBy } from "@/lib/core/lists/group-by";
import { inBatches } from "@/lib/core/lists/in-batches";
import { type FactKind, unpackFact, vouchers } from "@/lib/core/secrets/facts";
import { among } from "@/lib/platform/db/columns";
import type { Runtime } from "@/lib/platform/runtime/runtime";
import { Part } from "@/lib/state/apps/tables";
import { recentProbes } from "./knowledge";
import { addOrder, orderReread, orderScrubs, type ScrubOrders } from "./orders";
import { sketchPages } from "./sketches";
import { factProgress, facts } from "./tables";
import { maskingTasks } from "./tasks";

/** Writers share it, and a spread passes through it before it reads the sketches. */
export const SPREAD_LOCK = 7_003;
/** Another replica's fact is left to it for this long. A probe is kept as long, for writers that began before it. */
const PATIENCE_MS = 120_000;
const FACTS_PER_STATEMENT = 1500;

type FactRow = typeof facts.$inferSelect;

async function dueFacts(runtime: Runtime): Promise<FactRow[]> {
  const probes = recentProbes(runtime);
  const abandoned = sql<boolean>`${facts.learnedAt} < now() - make_interval(secs => ${Math.min(PATIENCE_MS, Date.now() - runtime.startedAt) / 1000})`;
  const rows = await runtime.db.select({ fact: facts, abandoned }).from(facts).where(eq(facts.spread, false));
  return rows.flatMap(({ fact, abandoned }) => (abandoned || fact.finder === "" || probes.has(fact.id) ? [fact] : []));
}

async function partsThatMayHold(runtime: Runtime, due: FactRow[]): Promise<ScrubOrders> {
  const orders: ScrubOrders = new Map();
  const probes = due
    .filter(({ finder }) => finder !== "")
    // A probe that asks for nothing is met by every sketch.
    .map(({ id, appId }) => ({ appId, probe: recentProbes(runtime).get(id)?.probe ?? [[]] }));
  if (probes.length === 0) return orders;
  const scopes = new Set(probes.map(({ appId }) => appId));
  for await (const page of sketchPages(runtime.db, scopes.has("") ? undefined : [...scopes])) {
    const hits = await runtime.workers.background(maskingTasks.probeSketches, { sketches: page, probes });
    for (const [index, { appId, part }] of page.entries()) if (hits[index]) addOrder(orders, appId, part);
  }
  return orders;
}

/** The apps with a provisional mask that these facts lift, and those with one that they show to be a secret. */
async function settledProvisionals(
  runtime: Runtime,
  due: FactRow[],
): Promise<{ lifted: string[]; confirmed: string[] }> {
  const [lifted, confirmed] = [new Set<string>(), new Set<string>()];
  const hashes = new Set(due.flatMap((row) => (row.kind === "secret" ? unpackFact(row, runtime.hasher).related : [])));
  const dueIds = new Set(due.map(({ id }) => id));
  for (const digests of inBatches(
    [...new Set([...due.map(({ digest }) => digest), ...hashes])],
    5 * FACTS_PER_STATEMENT,
  )) {
    const { id, digest, kind, appId } = facts;
    const rows = await runtime.db.select({ id, digest, kind, appId }).from(facts).where(among(digest, digests));
    for (const same of groupBy(rows, (row) => row.digest).values()) {
      for (const held of same) {
        if (held.kind !== "remote" && held.kind !== "generated") continue;
        const meets = (kinds: readonly FactKind[]): boolean =>
          same.some(
            (other) =>
              kinds.includes(other.kind) &&
              ["", held.appId].includes(other.appId) &&
              (dueIds.has(other.id) || dueIds.has(held.id)),
          );
        if (meets(vouchers[held.kind])) lifted.add(held.appId);
        if (held.kind === "generated" && (meets(["secret"]) || hashes.has(held.digest))) confirmed.add(held.appId);
      }
    }
  }
  return { lifted: [...lifted], confirmed: [...confirmed] };
}

export async function spreadNewFacts(runtime: Runtime): Promise<void> {
  const { db } = runtime;
  const began = Date.now();
  const due = await dueFacts(runtime);
  if (due.length > 0) {
    const newest = due.reduce((most, { id }) => Math.max(most, id), 0);
    await db.transaction(async (tx) => {
      await tx.execute(sql`select pg_advisory_xact_lock(${SPREAD_LOCK})`);
      await tx.update(factProgress).set({ spreadTo: sql`greatest(${factProgress.spreadTo}, ${newest})` });
    });
    const orders = await partsThatMayHold(runtime, due);
    const { lifted, confirmed } = await settledProvisionals(runtime, due);
    for (const appId of confirmed) addOrder(orders, appId, Part.versions | Part.plans);
    if (orders.size > 0) await db.transaction((tx) => orderScrubs(tx, orders));
    if (lifted.length > 0) await db.transaction((tx) => orderReread(tx, lifted));
    // Last, so that a run that is cut off is only done again.
    for (const batch of inBatches(due, FACTS_PER_STATEMENT))
      await db
        .update(facts)
        .set({ spread: true })
        .where(sql`${facts.id} = any(${sql.param(batch.map(({ id }) => id))}::bigint[])`);
  }
  for (const [id, { at }] of recentProbes(runtime)) if (at < began - PATIENCE_MS) recentProbes(runtime).delete(id);
}
