/** Which apps need which, by Terragrunt's graph and by what admins added. Nobody's rights are checked here. */

import { type SQL, sql } from "drizzle-orm";
import type { Queryable, Transaction } from "@/lib/platform/db/database";
import { prepareRead, query } from "@/lib/platform/db/reads";
import { derivedId } from "@/lib/platform/runtime/ids";
import type { App } from "@/lib/state/apps/tables";
import { type DependencyOrigin, terragruntUnits } from "./tables";

export type Dependency = { appId: string; upstreamId: string; origin: DependencyOrigin };

/** Only this is kept of a unit's path. */
export function unitId(repositoryKey: string, path: string): string {
  return derivedId("unit", repositoryKey, path.replace(/^\.\/|\/+$/g, ""));
}

export async function recordUnit(tx: Transaction, app: App, id: string, needs: string[]): Promise<void> {
  const { id: appId, workspace } = app;
  await tx
    .insert(terragruntUnits)
    .values({ id, workspace, appId, needs })
    .onConflictDoUpdate({ target: [terragruntUnits.id, terragruntUnits.workspace], set: { appId, needs } });
}

/** Rows of `(app_id, upstream_id, origin)`. */
export const knownDependencies: SQL = sql`(
  select unit.app_id, needed.app_id as upstream_id, 'terragrunt' as origin
  from terragrunt_units as unit
    join terragrunt_units as needed on needed.id = any(unit.needs) and needed.workspace = unit.workspace
  union all
  select app_id, upstream_id, 'admin' from added_dependencies
)`;

const readDependencies = prepareRead(["appIds", "planIds"], ({ appIds, planIds }) =>
  query
    .select({ appId: sql<string>`app_id`, upstreamId: sql<string>`upstream_id`, origin: sql<DependencyOrigin>`origin` })
    .from(sql`(
      with recursive reached as (
        select * from ${knownDependencies} as known
        where app_id = any(${appIds}::text[] || array(select upstream_id from plan_reads where plan_id = any(${planIds}::text[])))
        union
        select known.* from ${knownDependencies} as known join reached on known.app_id = reached.upstream_id
      )
      select * from reached) as reached`),
);

/** Those of these apps and of the apps that these plans read, and onwards of all that they need. */
export function dependenciesFrom(
  db: Queryable,
  appIds: readonly string[],
  planIds: readonly string[] = [],
): Promise<Dependency[]> {
  return readDependencies(db, { appIds, planIds });
}
