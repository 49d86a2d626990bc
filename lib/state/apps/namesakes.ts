/** Keeps `apps.qualifier`, so that whoever holds an app's row can give it a label that no other has. */

import { asc, eq, sql } from "drizzle-orm";
import { groupBy } from "@/lib/core/lists/group-by";
import { EXTERNAL_QUALIFIER, isExternal } from "@/lib/core/terraform/external-state";
import { appLabel, DEFAULT_WORKSPACE } from "@/lib/core/terraform/workspace";
import { among } from "@/lib/platform/db/columns";
import type { Queryable, Transaction } from "@/lib/platform/db/database";
import { query, read } from "@/lib/platform/db/reads";
import type { Runtime } from "@/lib/platform/runtime/runtime";
import { type App, apps } from "./tables";

type Namesake = Pick<App, "id" | "sourceId" | "key" | "name" | "workspace">;

/** `appLabel` in SQL, without and with the qualifier. */
export const plainLabelOfApp = sql<string>`(${apps.name} || coalesce(' (' || nullif(${apps.workspace}, ${DEFAULT_WORKSPACE}) || ')', ''))`;
export const labelOfApp = sql<string>`(${plainLabelOfApp} || coalesce(' [' || ${apps.qualifier} || ']', ''))`;

function plainLabel({ name, workspace }: Namesake): string {
  return appLabel({ name, workspace, qualifier: null });
}

function qualifierAmong({ sourceId, key }: Namesake, rivals: Namesake[]): string | null {
  if (isExternal({ sourceId }))
    return rivals.some(isExternal) ? `${EXTERNAL_QUALIFIER} ${key.slice(-6)}` : EXTERNAL_QUALIFIER;
  if (rivals.length === 0) return null;
  const beside = rivals.filter((rival) => rival.sourceId === sourceId);
  if (beside.length === 0) return sourceId;
  return beside.length === rivals.length ? key : `${sourceId}, ${key}`;
}

/**
 * Qualifies the apps that read like one of `around`, or else every app. It locks `around` with those that it changes,
 * in order of id as sync does, so call it before locking any app.
 */
export async function qualifyNamesakes(tx: Transaction, { sources }: Runtime, around?: Namesake[]): Promise<void> {
  // Two sources that find a name at the same moment must see each other's app.
  await tx.execute(sql`select pg_advisory_xact_lock(hashtext('namesakes'))`);
  const { id, sourceId, key, name, workspace, qualifier } = apps;
  const rows = await tx
    .select({ id, sourceId, key, name, workspace, qualifier })
    .from(apps)
    .where(around && among(plainLabelOfApp, around.map(plainLabel)));
  // The app of a former source shows only in the audit log, so it alone gives way.
  const current = (app: Namesake): boolean => sources.some((source) => source.id === app.sourceId);
  const changed = [...groupBy(rows, plainLabel).values()].flatMap((group) =>
    group.flatMap((app) => {
      const rivals = group.filter((other) => other !== app && (current(other) || !current(app)));
      const wanted = qualifierAmong(app, rivals);
      return wanted === app.qualifier ? [] : { ...app, qualifier: wanted };
    }),
  );
  if (changed.length === 0) return;
  const ids = [...changed, ...(around ?? [])].map((app) => app.id);
  await tx.select({ id }).from(apps).where(among(id, ids)).orderBy(asc(id)).for("update");
  for (const app of changed)
    await tx.update(apps).set({ qualifier: app.qualifier, updatedAt: sql`now()` }).where(eq(id, app.id));
}

/** For records that hold a copy of an app's name, or only its id: the labels of those apps that need a qualifier. */
export async function qualifiedLabels(db: Queryable, appIds: readonly string[]): Promise<Map<string, string>> {
  const rows = await read(
    db,
    query
      .select({ id: apps.id, label: labelOfApp })
      .from(apps)
      .where(sql`${among(apps.id, appIds)} and ${apps.qualifier} is not null`),
  );
  return new Map(rows.map(({ id, label }) => [id, label]));
}

/** For a lock or a refused write, whose key may have no app yet: its source is then named if there is a choice. */
export function qualifierAtKey(
  { sources }: Runtime,
  sourceId: string,
  app: Pick<App, "qualifier"> | null,
): string | null {
  if (app) return app.qualifier;
  return sources.length > 1 ? sourceId : null;
}
