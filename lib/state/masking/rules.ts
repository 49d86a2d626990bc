import { and, eq, isNotNull, sql } from "drizzle-orm";
import type { MaskingRules } from "@/lib/core/secrets/model";
import type { Queryable } from "@/lib/platform/db/database";
import { installation } from "@/lib/platform/db/tables";
import { derivedId } from "@/lib/platform/runtime/ids";
import type { Runtime } from "@/lib/platform/runtime/runtime";
import { apps, versions, Work } from "@/lib/state/apps/tables";

/** Raise it when the built-in rules change, so that what is indexed is masked again. */
const BUILT_IN_RULES = "1";
const NAME = "masking-rules";

interface Adopted {
  id: string;
  rules: MaskingRules;
  previous?: MaskingRules;
}

export function rulesId(runtime: Runtime): string {
  return derivedId(BUILT_IN_RULES, JSON.stringify(runtime.settings.masking)).slice(0, 8);
}

export async function adoptedRules(db: Queryable): Promise<Adopted | undefined> {
  const [row] = await db.select().from(installation).where(eq(installation.name, NAME));
  return row && (JSON.parse(row.value) as Adopted);
}

/** A scrub applies new masks even to versions that the bucket has lost. Only reading a file again can lift one. */
export async function adoptRules(runtime: Runtime): Promise<void> {
  const id = rulesId(runtime);
  await runtime.db.transaction(async (tx) => {
    const before = await adoptedRules(tx);
    if (before?.id === id) return;
    const value = JSON.stringify({ id, rules: runtime.settings.masking, previous: before?.rules } satisfies Adopted);
    await tx
      .insert(installation)
      .values({ name: NAME, value })
      .onConflictDoUpdate({ target: installation.name, set: { value } });
    await tx
      .update(apps)
      .set({ scrubsWanted: sql`${apps.scrubsWanted} + 1`, work: Work.head })
      .where(isNotNull(apps.listedAt));
    await tx
      .update(versions)
      .set({ reread: true })
      .where(and(eq(versions.status, "indexed"), eq(versions.gone, false)));
  });
}
