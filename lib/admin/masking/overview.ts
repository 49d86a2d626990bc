import { and, asc, desc, eq, getTableColumns, ne, sql } from "drizzle-orm";
import { authorize } from "@/lib/access/acts/authorize";
import { summariseSchemas } from "@/lib/core/providers/summary";
import type { Context } from "@/lib/platform/runtime/context";
import { visibleApps } from "@/lib/state/apps/service";
import { apps } from "@/lib/state/apps/tables";
import { releaseIsDue } from "@/lib/state/masking/rules";
import { declaredSecrets, maskingRules, providerSchemas } from "@/lib/state/masking/tables";
import { maskingAct } from "./act";
import type { MaskingProgress, Overview } from "./model";

const SEEING = maskingAct("list", "see the masking settings");

export async function getMaskingOverview(context: Context): Promise<Overview> {
  await authorize(context, SEEING);
  const { db, settings } = context.runtime;
  const { appId, ...rule } = getTableColumns(maskingRules);
  const { compact: _compact, typeNames: _names, ...schema } = getTableColumns(providerSchemas);
  const { mask, exempt, notGenerated = [], schemas = [] } = settings.masking;
  const rules = await db
    .select({ ...rule, app: { id: apps.id, name: apps.name, key: apps.key, source: apps.sourceId } })
    .from(maskingRules)
    .leftJoin(apps, eq(apps.id, appId))
    .orderBy(desc(rule.createdAt), asc(rule.id));
  const uploaded = await db.select(schema).from(providerSchemas).orderBy(asc(schema.address));
  return {
    rules: rules.map((row) => ({ ...row, createdAt: row.createdAt.toISOString() })),
    schemas: uploaded.map((row) => ({ ...row, uploadedAt: row.uploadedAt.toISOString() })),
    declaredSecrets: await db.$count(declaredSecrets),
    config: { mask, exempt, notGenerated, schemas: summariseSchemas(schemas) },
  };
}

/** One statement, since a new fact counts until it has ordered its scrubs, and they count from then on. */
export async function getMaskingProgress(context: Context): Promise<MaskingProgress> {
  await authorize(context, SEEING);
  const [owed = { apps: 0, stalled: 0, ordering: false }] = await context.runtime.db
    .select({
      apps: sql<number>`count(*)::int`,
      stalled: sql<number>`count(${apps.problem})::int`,
      ordering: sql<boolean>`exists (select from facts where not spread) or ${releaseIsDue(context.runtime)}`,
    })
    .from(apps)
    .where(and(visibleApps(context), ne(apps.scrubsWanted, apps.scrubsDone)));
  return { done: owed.apps === 0 && !owed.ordering, apps: owed.apps, stalled: owed.stalled };
}
