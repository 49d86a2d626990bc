/** Works through the apps that are owed something. The queue is in the database, so it survives a restart. */

import { and, asc, eq, gt, isNull, lt, not, or, type SQL, sql } from "drizzle-orm";
import { among } from "@/lib/platform/db/columns";
import { describeError } from "@/lib/platform/process/errors";
import { currentSourceIds, type Runtime } from "@/lib/platform/runtime/runtime";
import { apps, Work } from "@/lib/state/apps/tables";
import { releaseSecrets } from "@/lib/state/masking/rules";
import { scrubApp } from "@/lib/state/masking/scrub-app";
import { spreadNewFacts } from "@/lib/state/masking/spread";
import { advance } from "./advance";

declare module "@/lib/platform/runtime/runtime" {
  interface Memory {
    /** When this process began the backlog that it is working through, if any. */
    indexingSince: number;
  }
}

/** Apps are leased a shard at a time, which lets replicas share them and one transaction serve many. */
const SHARDS = 8;
/** Shards at once: enough to keep downloads, workers and the database all busy. */
const LANES = 3;
const APPS_PER_STEP = 48;
const SPREAD_EVERY_MS = 10_000;

/** As the index `apps_queue` has it. */
const shardOfApp = sql<number>`('x' || left(${apps.id}, 1))::bit(4)::int % ${sql.raw(String(SHARDS))}`;

export const hasWorkDue = and(sql`${apps.work} > 0`, or(isNull(apps.retryAt), lt(apps.retryAt, sql`now()`)));

function dueHere(runtime: Runtime): SQL | undefined {
  return and(hasWorkDue, among(apps.sourceId, currentSourceIds(runtime)));
}

type Queue = { shard: number; work: number };

/** Each shard's most pressing work. It looks only at the front of each queue, however many apps are waiting. */
async function dueQueues(runtime: Runtime): Promise<Queue[]> {
  const { rows } = await runtime.db.execute<Queue>(sql`
    select queue.shard, max(kind.work) as work
    from generate_series(0, ${sql.raw(String(SHARDS - 1))}) as queue (shard),
      (values (${Work.history}::smallint), (${Work.head})) as kind (work),
      lateral (select from apps where ${dueHere(runtime)} and apps.work = kind.work and ${shardOfApp} = queue.shard
        order by id limit 1) as front
    group by 1`);
  return rows;
}

async function stepShard(runtime: Runtime, shard: number, work: number): Promise<void> {
  const due = await runtime.db
    .select()
    .from(apps)
    .where(and(dueHere(runtime), eq(apps.work, work), eq(shardOfApp, shard)))
    .orderBy(asc(apps.id))
    .limit(APPS_PER_STEP);
  await advance(runtime, due);
}

/** An app whose source is no longer configured shows nowhere, but the database must not keep its secrets either. */
async function scrubAppsOfFormerSources(runtime: Runtime): Promise<void> {
  const { db, leases } = runtime;
  const former = not(among(apps.sourceId, currentSourceIds(runtime)));
  const owed = and(gt(apps.work, Work.none), gt(apps.scrubParts, 0), former);
  for (const { app, shard } of await db.select({ app: apps, shard: shardOfApp }).from(apps).where(owed))
    await leases.ifFree(`index ${shard}`, () => scrubApp(runtime, app));
}

/** Returns when nothing is due, or all that is due is in other replicas' hands. */
export async function drainIndexQueue(runtime: Runtime): Promise<void> {
  const { leases } = runtime;
  const running = new Map<number, Promise<void>>();
  const passedOver = new Set<number>();
  /** When each shard last had a turn, so that long histories in some do not starve the rest. */
  const turns = new Map<number, number>();
  let spreadAt = Date.now();

  function start({ shard, work }: Queue): void {
    turns.set(shard, performance.now());
    runtime.jobs.stir();
    const step = leases
      .ifFree(`index ${shard}`, () => stepShard(runtime, shard, work))
      .catch((error: unknown) => void runtime.log.error({ job: "index" }, describeError(error)))
      .then((ran) => void (ran || passedOver.add(shard)))
      .finally(() => {
        running.delete(shard);
        // A long step may have queued alerts for jobs that have come to rest meanwhile.
        runtime.jobs.stir();
      });
    running.set(shard, step);
  }

  async function spread(): Promise<void> {
    await spreadNewFacts(runtime);
    await releaseSecrets(runtime);
    spreadAt = Date.now();
  }

  async function takeNext(): Promise<void> {
    const free = (await dueQueues(runtime))
      .filter(({ shard }) => !running.has(shard) && !passedOver.has(shard))
      .sort((a, b) => b.work - a.work || (turns.get(a.shard) ?? 0) - (turns.get(b.shard) ?? 0));
    for (const queue of free.slice(0, LANES - running.size)) start(queue);
  }

  runtime.memory.indexingSince = Date.now();
  try {
    while (!runtime.stopping.aborted) {
      if (running.size < LANES) await takeNext();
      const overdue = Date.now() - spreadAt > SPREAD_EVERY_MS;
      if (overdue) passedOver.clear();
      if (running.size === 0 || overdue) await spread();
      if (running.size === 0) await takeNext();
      if (running.size === 0) break;
      // The timer lets new work in while a lane is free and the others have long steps.
      await Promise.race([...running.values(), new Promise((resolve) => setTimeout(resolve, 500))]);
    }
  } finally {
    await Promise.all(running.values());
    runtime.memory.indexingSince = undefined;
  }
  await scrubAppsOfFormerSources(runtime);
  if (turns.size > 0) runtime.jobs.wake("estate");
}
