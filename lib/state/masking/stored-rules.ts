/** The rules and schemas that admins give on the screen. Every process reads them from the database. */

import { asc, eq } from "drizzle-orm";
import { groupBy } from "@/lib/core/lists/group-by";
import type { ProviderSchema } from "@/lib/core/providers/model";
import type { MaskingRules, PathRule } from "@/lib/core/secrets/model";
import type { Queryable } from "@/lib/platform/db/database";
import { prepareRead, query } from "@/lib/platform/db/reads";
import { installation } from "@/lib/platform/db/tables";
import type { Settings } from "@/lib/platform/settings/settings";
import { type SharedRules, shareRules } from "@/lib/platform/workers/shared-rules";
import { type AddedRules, addRules, type RuleBook } from "@/lib/platform/workers/task";
import { maskingRules, providerSchemas, type StoredRule } from "./tables";

/** Changes with every stored rule and schema. Empty if there has never been one. */
export const STAMP = "masking-stamp";

const readInstalled = prepareRead(["name"], ({ name }) =>
  query.select().from(installation).where(eq(installation.name, name)),
);

export async function installed(db: Queryable, name: string): Promise<string> {
  const [row] = await readInstalled(db, { name });
  return row?.value ?? "";
}

export async function install(db: Queryable, name: string, value: string): Promise<void> {
  await db
    .insert(installation)
    .values({ name, value })
    .onConflictDoUpdate({ target: installation.name, set: { value } });
}

export function rulesStamp(db: Queryable): Promise<string> {
  return installed(db, STAMP);
}

function addedBy(rules: StoredRule[]): AddedRules {
  const ofKind = (kind: StoredRule["kind"]): PathRule[] =>
    rules
      .filter((rule) => rule.kind === kind)
      .map(({ resource, path, type }) => ({ resource, path, ...(type && { type }) }));
  return { mask: ofKind("mask"), notGenerated: ofKind("not-generated") };
}

async function loadRuleBook(db: Queryable, configured: MaskingRules): Promise<RuleBook> {
  const stored = await db.select().from(maskingRules).orderBy(asc(maskingRules.id));
  const rows = await db
    .select({ compact: providerSchemas.compact })
    .from(providerSchemas)
    .orderBy(asc(providerSchemas.id));
  const schemas = rows.map(({ compact }) => JSON.parse(compact) as ProviderSchema);
  const byApp = groupBy(stored, ({ appId }) => appId ?? "");
  return {
    rules: addRules(configured, { ...addedBy(byApp.get("") ?? []), schemas }),
    appRules: Object.fromEntries([...byApp].flatMap(([appId, rules]) => (appId ? [[appId, addedBy(rules)]] : []))),
  };
}

/** Gives rules that are at least as new as the call. While they stay the same, that costs one small query. */
export function ruleReader(
  db: Queryable,
  { masking, teamRules }: Pick<Settings, "masking" | "teamRules">,
): () => Promise<SharedRules> {
  let known: SharedRules | undefined;
  return async () => {
    const stamp = await rulesStamp(db);
    if (known?.stamp === stamp) return known;
    known = shareRules(stamp, { ...(await loadRuleBook(db, masking)), teamRules });
    return known;
  };
}
