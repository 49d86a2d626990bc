/** What looks wrong, and dismissing it. */

import { and, eq, lt, sql } from "drizzle-orm";
import { audited } from "@/lib/access/acts/audited";
import { authorize, authorizeList, perform } from "@/lib/access/acts/authorize";
import { inBatches } from "@/lib/core/lists/in-batches";
import { type Actor, can } from "@/lib/core/permissions/access";
import { HOUR_MS } from "@/lib/core/time/units";
import { among, storable } from "@/lib/platform/db/columns";
import { query, read } from "@/lib/platform/db/reads";
import { ServiceError } from "@/lib/platform/process/errors";
import type { Context } from "@/lib/platform/runtime/context";
import { derivedId } from "@/lib/platform/runtime/ids";
import type { Runtime } from "@/lib/platform/runtime/runtime";
import { shared } from "@/lib/platform/runtime/runtime";
import { type AppRef, appRef } from "@/lib/state/apps/app-ref";
import { fingerprintOfVisibleApps, type Kept, nothingKept, whileUnchanged } from "@/lib/state/apps/fingerprint";
import { appPath, diffPath } from "@/lib/state/apps/links";
import { visibleApps } from "@/lib/state/apps/service";
import { apps, locks, versions } from "@/lib/state/apps/tables";
import { type Anomaly, anomalyKinds, anomalyTitles, type Found } from "./anomaly-model";
import type { AppAnomaly } from "./app-anomalies";
import { anomaliesBetween } from "./shared-anomalies";
import { anomalyDismissals, estateApps } from "./tables";
import { builtSafely, catchUp } from "./upkeep";

declare module "@/lib/platform/runtime/runtime" {
  interface Memory {
    anomalies: Kept<Found[]>;
  }
}

const LONG_LOCK_MS = HOUR_MS;
/** An event of the past is reported this long, or for as long as it is the head of an app that holds anything. */
const RECENT_MS = 30 * 24 * HOUR_MS;

function fromAppAnomaly(
  app: AppRef,
  headId: string | null,
  { kind, mark, detail, event, resource }: AppAnomaly,
): Found[] {
  const at = event ? new Date(event.at) : null;
  const standing = event?.versionId === headId && !event.emptied;
  if (at && Date.now() - at.getTime() > RECENT_MS && !standing) return [];
  // An emptied app is usually a sandbox that was destroyed on purpose.
  const severity = event && !(kind === "resources-lost" && event.emptied) ? "high" : "medium";
  const href = event ? diffPath(app.id, event.versionId, event.fromId) : appPath(app.id, { resource });
  return [{ id: derivedId(kind, app.id, mark), kind, severity, detail, apps: [app], href, at }];
}

async function longLocks(context: Context): Promise<Found[]> {
  const rows = await read(
    context.runtime.db,
    query
      .select({ app: appRef, lock: locks })
      .from(locks)
      .innerJoin(apps, and(eq(apps.sourceId, locks.sourceId), eq(apps.key, locks.key)))
      .where(and(visibleApps(context), lt(locks.since, new Date(Date.now() - LONG_LOCK_MS)))),
  );
  return rows.map(({ app, lock }) => ({
    id: derivedId("long-lock", app.id, lock.kind, lock.holder.id),
    kind: "long-lock",
    severity: "medium",
    detail: `${lock.holder.who || "An unknown client"} has held it for over an hour, and may have crashed.`,
    apps: [app],
    href: "/locks",
    at: lock.since,
  }));
}

function byUrgency(a: Found, b: Found): number {
  return (
    Number(b.severity === "high") - Number(a.severity === "high") ||
    anomalyKinds.indexOf(a.kind) - anomalyKinds.indexOf(b.kind) ||
    (b.at?.getTime() ?? 0) - (a.at?.getTime() ?? 0) ||
    a.id.localeCompare(b.id)
  );
}

/** Differs whenever the estate's tables have been built again for some app. */
async function generationOf({ db }: Runtime): Promise<string> {
  const [row] = await read(
    db,
    query
      .select({ sum: sql<string | null>`sum(hashtextextended(${estateApps.appId} || ${estateApps.stamp}, 0))::text` })
      .from(estateApps),
  );
  return String(row?.sum);
}

async function anomaliesInStates(context: Context, generation: string): Promise<Found[]> {
  const { lineage, resources } = versions;
  const states = await context.runtime.db
    .select({ app: appRef, headId: apps.headId, anomalies: estateApps.anomalies, lineage, resources })
    .from(apps)
    .innerJoin(estateApps, builtSafely)
    .leftJoin(versions, eq(versions.id, estateApps.stateId))
    .where(visibleApps(context))
    .orderBy(apps.key);
  return [
    ...(await anomaliesBetween(context.runtime, states, generation)),
    ...states.flatMap(({ app, headId, anomalies }) =>
      anomalies.flatMap((anomaly) => fromAppAnomaly(app, headId, anomaly)),
    ),
  ];
}

/** Dismissed ones included. A `glance` shows what has been built so far, so that the Apps screen opens at once. */
export async function listAnomalies(context: Context, { glance = false } = {}): Promise<Anomaly[]> {
  await authorizeList(context, "anomalies");
  const { runtime } = context;
  if (!glance) await catchUp(runtime);
  const [built, fingerprint, held, rows] = await Promise.all([
    generationOf(runtime),
    fingerprintOfVisibleApps(context),
    longLocks(context),
    read(runtime.db, query.select().from(anomalyDismissals)),
  ]);
  const lasting = await whileUnchanged(shared(runtime, "anomalies", nothingKept), `${fingerprint} ${built}`, () =>
    anomaliesInStates(context, built),
  );
  const found = [...lasting, ...held];
  const dismissals = new Map(rows.map(({ id, actorName, at }) => [id, { by: actorName, at }]));
  return found.sort(byUrgency).map((anomaly) => ({ ...anomaly, dismissed: dismissals.get(anomaly.id) ?? null }));
}

export function mayDismiss(actor: Actor, anomaly: Anomaly): boolean {
  return anomaly.apps.every((app) => can(actor, "comment", app));
}

/** For the whole team. One that happens again has a new id, so it shows again. */
export async function setDismissed(context: Context, ids: readonly string[], dismissed: boolean): Promise<void> {
  const wanted = new Set(ids);
  const chosen = (await listAnomalies(context)).filter(({ id }) => wanted.has(id));
  if (chosen.length < wanted.size)
    throw new ServiceError("not-found", "There is no such anomaly now. Reload to see the current ones.");
  const [action, verb, done] = dismissed
    ? ["anomaly.dismiss", "dismiss", "dismissed"]
    : ["anomaly.restore", "restore", "restored"];
  const act = { permission: "comment", action, attempt: `${verb} an anomaly of {app}`, app: "any" } as const;
  for (const app of chosen.flatMap((anomaly) => anomaly.apps)) await authorize(context, { ...act, app });
  const changing = chosen.filter((anomaly) => (anomaly.dismissed !== null) !== dismissed);
  if (changing.length === 0) return;
  const actorName = storable(context.actor.name);
  await perform(context, act, () =>
    context.runtime.db.transaction(async (tx) => {
      for (const batch of inBatches(changing, 1000)) {
        const rows = batch.map(({ id }) => ({ id, actorName }));
        if (dismissed) await tx.insert(anomalyDismissals).values(rows).onConflictDoNothing();
      }
      if (!dismissed) await tx.delete(anomalyDismissals).where(among(anomalyDismissals.id, [...wanted]));
      const events = changing.flatMap(({ kind, apps: involved }) =>
        involved.map((app) => ({
          action,
          phrase: `${done} the anomaly {subject} of {app}`,
          app,
          subject: { label: anomalyTitles[kind], href: `/estate/anomalies${dismissed ? "?show=dismissed" : ""}` },
        })),
      );
      return audited(tx, context, events);
    }),
  );
}
