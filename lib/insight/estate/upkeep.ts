/** Keeps the estate's tables level with the index: in the background, and again before a question is answered. */
import { and, eq, gt, not, type SQL, sql } from "drizzle-orm";
import type { Queryable } from "@/lib/platform/db/database";
import { describeError } from "@/lib/platform/process/errors";
import { type Runtime, shared } from "@/lib/platform/runtime/runtime";
import { apps } from "@/lib/state/apps/tables";
import { hasWorkDue } from "@/lib/state/sync/indexer";
import { buildApps, type StaleApp } from "./build";
import { estateApps } from "./tables";

declare module "@/lib/platform/runtime/runtime" {
  interface Memory {
    estateBuiltSinceAnalyse: { apps: number };
    estateRuns: Map<Scope, Promise<void>>;
  }
}

/** The tables that a rebuild of the index may empty. They must be emptied together. */
export const ESTATE_INDEX_TABLES = ["estate_apps", "estate_resources"] as const;

const APPS_PER_BATCH = 50;
const INSTANCES_PER_BATCH = 5000;
/** After this many apps, the planner's idea of the table is too old to choose between a search's two indexes. */
const ANALYSE_AFTER_APPS = 100;

const stamp = sql<string>`concat(${apps.headId}, ' ', ${apps.stateId}, ' ', ${apps.scrubsDone}, ' ', ${apps.work}, ' ', date_part('epoch', ${apps.updatedAt}))`;
const isStale = sql`${estateApps.stamp} is distinct from ${stamp}`;

/** `settled` leaves out new apps that sync is still reading: building them now would slow it, and be done twice. */
type Scope = "all" | "settled";

function staleIn(scope: Scope): SQL | undefined {
  return scope === "all" ? isStale : and(isStale, not(sql`(${hasWorkDue} and ${estateApps.appId} is null)`));
}

async function anyStale(db: Queryable, scope: Scope): Promise<boolean> {
  const found = await db
    .select({ id: apps.id })
    .from(apps)
    .leftJoin(estateApps, eq(estateApps.appId, apps.id))
    .where(staleIn(scope))
    .limit(1);
  return found.length > 0;
}

export async function estateIsCurrent(db: Queryable): Promise<boolean> {
  return !(await anyStale(db, "all"));
}

async function nextBatch(db: Queryable, scope: Scope, after: string): Promise<StaleApp[]> {
  const rows = await db
    .select({
      id: apps.id,
      stamp,
      stateId: sql<string | null>`(select ${apps.stateId} from versions head
        where head.id = ${apps.headId} and head.status not in ('deleted', 'empty'))`,
      size: sql<number | null>`(select resources from versions state where state.id = ${apps.stateId})`,
      scrubsDone: apps.scrubsDone,
      builtScrubs: estateApps.scrubsDone,
    })
    .from(apps)
    .leftJoin(estateApps, and(eq(estateApps.appId, apps.id), gt(estateApps.appId, after)))
    .where(and(gt(apps.id, after), staleIn(scope)))
    .orderBy(apps.id)
    .limit(APPS_PER_BATCH);
  let instances = 0;
  return rows.filter(({ size }, index) => {
    instances += size ?? 0;
    return index === 0 || instances <= INSTANCES_PER_BATCH;
  });
}

async function buildAll(runtime: Runtime, scope: Scope): Promise<void> {
  const tally = shared(runtime, "estateBuiltSinceAnalyse", () => ({ apps: 0 }));
  while (!runtime.stopping.aborted && (await anyStale(runtime.db, scope))) {
    // Each batch goes on from the last, so that the apps are passed over once.
    for (let after: string | undefined = ""; after !== undefined && !runtime.stopping.aborted; ) {
      const from: string = after;
      after = await runtime.leases.inTurn("estate", async () => {
        const batch = await nextBatch(runtime.db, scope, from);
        if (batch.length > 0) await buildApps(runtime, batch);
        tally.apps += batch.filter(({ builtScrubs }) => builtScrubs === null).length;
        return batch.at(-1)?.id;
      });
    }
    if (scope === "settled" && runtime.memory.indexingSince !== undefined) break;
  }
  if (tally.apps < ANALYSE_AFTER_APPS || (await anyStale(runtime.db, "all"))) return;
  tally.apps = 0;
  await runtime.db.execute(sql`analyze estate_resources, estate_apps`);
}

/** Whoever asks while a run is under way shares it. */
export function buildEstate(runtime: Runtime, scope: Scope): Promise<void> {
  const runs = shared(runtime, "estateRuns", () => new Map<Scope, Promise<void>>());
  const run = runs.get(scope) ?? buildAll(runtime, scope).finally(() => runs.delete(scope));
  runs.set(scope, run);
  return run;
}

/** Says whether it caught up in time. During a first sync it may not, and the answer then covers the apps read so far. */
export async function catchUp(runtime: Runtime, scope: Scope = "all", patienceMs = 2000): Promise<boolean> {
  const deadline = Date.now() + patienceMs;
  while (await anyStale(runtime.db, scope)) {
    if (runtime.stopping.aborted || Date.now() >= deadline) return false;
    let timer: NodeJS.Timeout | undefined;
    const built = await Promise.race([
      new Promise<boolean>((resolve) => {
        timer = setTimeout(resolve, deadline - Date.now(), false);
      }),
      buildEstate(runtime, scope).then(
        () => true,
        (error: unknown) => void runtime.log.error({ job: "estate" }, describeError(error)),
      ),
    ]);
    clearTimeout(timer);
    if (!built) return false;
  }
  return true;
}

/** Joins `apps` to what was derived from them, unless a scrub has since found a secret that it might hold. */
export const builtSafely = and(eq(estateApps.appId, apps.id), eq(estateApps.scrubsDone, apps.scrubsDone));
