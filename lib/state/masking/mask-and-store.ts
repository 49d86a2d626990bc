/**
 * The one way in for masked data. A secret that is learned while a file is being masked is caught by one of two
 * checks: the spread finds the file's sketch, or the file's own transaction finds that the spread has been.
 */

import { and, gt, lte, ne, sql } from "drizzle-orm";
import { resourceOfPath } from "@/lib/core/secrets/history";
import type { Knowledge, Lessons } from "@/lib/core/secrets/model";
import { addGrams, emptySketch, Grams, holdsGram, mayHold, type Sketch } from "@/lib/core/secrets/sketch";
import { columnsOf } from "@/lib/platform/db/bulk";
import { among } from "@/lib/platform/db/columns";
import type { Transaction } from "@/lib/platform/db/database";
import { prepareRead, query } from "@/lib/platform/db/reads";
import type { Runtime } from "@/lib/platform/runtime/runtime";
import { Part } from "@/lib/state/apps/tables";
import { pick } from "@/lib/state/apps/version-store";
import { currentFacts, learn, recentProbes } from "./knowledge";
import { addOrder, orderScrubs, type ScrubOrders } from "./orders";
import { learningId } from "./rules";
import { addToSketches, sketchPages } from "./sketches";
import { SPREAD_LOCK } from "./spread";
import { rulesStamp } from "./stored-rules";
import { facts, maskPaths } from "./tables";

/** After these, a file is stored with an order to scrub it, so that a stream of new secrets cannot starve it. */
const ATTEMPTS = 3;

export interface Masked {
  lessons: Lessons;
}

/** One app's masked files, with what was known when the masking began. */
export interface Draft<Result extends Masked = Masked> {
  appId: string;
  result: Result;
  factsUpTo: number;
  pathCount: number;
  scrubsWanted: number;
  /** Of the stored rules. */
  stamp: string;
}

const readMarks = prepareRead(["appIds"], ({ appIds }) =>
  query.select().from(maskPaths).where(among(maskPaths.appId, appIds)),
);

/** Masks with all that is known, and learns what the files teach. Nothing else is stored yet. */
export async function draftAll<Result extends Masked>(
  runtime: Runtime,
  appIds: string[],
  mask: (knowledge: Knowledge[]) => Promise<Result[]>,
): Promise<Draft<Result>[]> {
  const [stamp, marks] = await Promise.all([rulesStamp(runtime.db), readMarks(runtime.db, { appIds })]);
  if (marks.length < appIds.length) throw new Error("The app is no longer in the index.");
  const { view, upTo } = await currentFacts(runtime);
  const results = await mask(marks.map(({ appId, paths }) => ({ appId, paths, facts: view, factsUpTo: upTo })));
  const drafts = marks.map(({ appId, paths, scrubsWanted }, index) => ({
    ...{ appId, scrubsWanted, stamp, factsUpTo: upTo, pathCount: paths.length },
    result: results[index] as Result,
  }));
  const taught = drafts.flatMap(({ appId, result }) =>
    result.lessons.facts.map((fact) => ({ appId, fact, factsUpTo: upTo })),
  );
  return (await learn(runtime, taught, learningId(runtime, stamp), stamp)) ? drafts : draftAll(runtime, appIds, mask);
}

/** Those that may hold a fact which was learned after their masking began, and has been spread already. */
async function missedBySpread(tx: Transaction, runtime: Runtime, drafts: Draft[]): Promise<Draft[]> {
  const oldest = Math.min(...drafts.map(({ factsUpTo }) => factsUpTo));
  const missed = await tx
    .select({ id: facts.id, appId: facts.appId })
    .from(facts)
    .where(and(gt(facts.id, oldest), lte(facts.id, sql`(select spread_to from fact_progress)`), ne(facts.finder, "")));
  const probes = recentProbes(runtime);
  return drafts.filter(({ appId, factsUpTo, result: { lessons } }) => {
    let sketch: Sketch | undefined;
    return missed.some(({ id, appId: scope }) => {
      if (id <= factsUpTo || (scope !== "" && scope !== appId)) return false;
      const probe = probes.get(id)?.probe;
      sketch ??= addGrams(emptySketch(2 * lessons.grams.length), lessons.grams);
      return !probe || mayHold(sketch, probe);
    });
  });
}

/** A path that is newly marked calls for a scrub only of the parts that already hold its resource. */
async function rememberPaths(
  tx: Transaction,
  runtime: Runtime,
  drafts: Draft[],
  known: Map<string, string[]>,
): Promise<void> {
  const grams = new Grams(runtime.hasher);
  const resourcesOf = new Map<string, number[]>();
  const rows = drafts.flatMap(({ appId, result: { lessons } }) => {
    const before = new Set(known.get(appId));
    const added = lessons.paths.filter((path) => !before.has(path));
    if (added.length === 0) return [];
    resourcesOf.set(
      appId,
      added.map((path) => grams.whole(resourceOfPath(path))),
    );
    return [{ appId, paths: JSON.stringify([...before, ...added].sort()) }];
  });
  if (rows.length === 0) return;
  await tx.execute(sql`
    update apps set mask_paths = given.paths from ${columnsOf(rows, ["appId", "paths"])} as given (id, paths)
    where apps.id = given.id`);
  const orders: ScrubOrders = new Map();
  for await (const page of sketchPages(tx, [...resourcesOf.keys()])) {
    for (const { appId, part, bits } of page)
      if (resourcesOf.get(appId)?.some((gram) => holdsGram(bits, gram))) addOrder(orders, appId, part);
  }
  await orderScrubs(tx, orders);
  if (orders.size > 0) runtime.jobs.wake("index");
}

/**
 * The first step of the transaction that stores drafts. It locks their apps' rows. If more has become known that bears
 * on them, it either records nothing and gives those drafts back, or orders their scrub. A file that was masked
 * under stored rules that have changed since is always given back, since no scrub lifts a mask.
 */
export async function admit(
  tx: Transaction,
  runtime: Runtime,
  part: Part,
  drafts: Draft[],
  ifOutdated: "give-back" | "scrub",
): Promise<Draft[]> {
  const appIds = drafts.map(({ appId }) => appId);
  await tx.execute(sql`select pg_advisory_xact_lock_shared(${SPREAD_LOCK})`);
  // No stored rule reaches typed text.
  const stamp = part === Part.typedText ? undefined : await rulesStamp(tx);
  const overruled = drafts.filter((draft) => stamp !== undefined && draft.stamp !== stamp);
  if (overruled.length > 0) return overruled;
  // In order of id, as in `lockApps`.
  const locked = await tx
    .select()
    .from(maskPaths)
    .where(among(maskPaths.appId, appIds))
    .orderBy(maskPaths.appId)
    .for("update");
  const now = new Map(locked.map((row) => [row.appId, row]));
  const missed = await missedBySpread(tx, runtime, drafts);
  const outdated = drafts.filter((draft) => {
    const { paths, scrubsWanted } = now.get(draft.appId) ?? {};
    // A path that was marked meanwhile has no bearing on typed text.
    const lacksPaths = part !== Part.typedText && paths?.length !== draft.pathCount;
    return missed.includes(draft) || lacksPaths || scrubsWanted !== draft.scrubsWanted;
  });
  if (outdated.length > 0 && ifOutdated === "give-back") return outdated;
  await orderScrubs(tx, new Map(outdated.map(({ appId }) => [appId, part])));
  await rememberPaths(tx, runtime, drafts, new Map(Array.from(now, ([appId, { paths }]) => [appId, paths])));
  await addToSketches(tx, part, new Map(drafts.map(({ appId, result }) => [appId, result.lessons.grams])));
  return [];
}

/** For files of several apps. `mask` may run again for some. `store` gets its results in the order of `appIds`. */
export async function maskAndStoreAll<Result extends Masked, Stored>(
  runtime: Runtime,
  part: Part,
  appIds: string[],
  mask: (knowledge: Knowledge[]) => Promise<Result[]>,
  store: (tx: Transaction, results: Result[]) => Promise<Stored>,
): Promise<Stored> {
  const drafts = new Map<string, Draft<Result>>();
  for (let [attempt, waiting] = [1, appIds]; ; attempt++) {
    for (const draft of await draftAll(runtime, waiting, mask)) drafts.set(draft.appId, draft);
    const all = pick(drafts, appIds);
    const outcome = await runtime.db.transaction(async (tx) => {
      const outdated = await admit(tx, runtime, part, all, attempt < ATTEMPTS ? "give-back" : "scrub");
      return outdated.length > 0
        ? { outdated }
        : {
            stored: await store(
              tx,
              all.map(({ result }) => result),
            ),
          };
    });
    if (!outcome.outdated) return outcome.stored;
    waiting = outcome.outdated.map(({ appId }) => appId);
  }
}

export function maskAndStore<Result extends Masked, Stored>(
  runtime: Runtime,
  part: Part,
  appId: string,
  mask: (knowledge: Knowledge) => Promise<Result>,
  store: (tx: Transaction, result: Result) => Promise<Stored>,
): Promise<Stored> {
  return maskAndStoreAll(
    runtime,
    part,
    [appId],
    (knowledge) => Promise.all(knowledge.map(mask)),
    (tx, [result]) => store(tx, result as Result),
  );
}
