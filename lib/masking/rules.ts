import { and, eq, isNotNull, sql } from "drizzle-orm";
import { apps, Work } from "@/lib/apps/tables";
import { installation } from "@/lib/db/tables";
import { derivedId } from "@/lib/runtime/ids";
import type { Runtime } from "@/lib/runtime/runtime";
import { versions } from "@/lib/versions/tables";

/** Raise it when the built-in rules change, so that what is indexed is masked again. */
const BUILT_IN_RULES = "1";
const NAME = "masking-rules";

export function rulesId(runtime: Runtime): string {
  return derivedId(BUILT_IN_RULES, JSON.stringify(runtime.settings.masking)).slice(0, 8);
}

/** A scrub applies new masks even to versions that the bucket has lost. Only reading a file again can lift one. */
export async function adoptRules(runtime: Runtime): Promise<void> {
  const value = rulesId(runtime);
  await runtime.db.transaction(async (tx) => {
    const changed = await tx
      .insert(installation)
      .values({ name: NAME, value })
      .onConflictDoUpdate({
        target: installation.name,
        set: { value },
        setWhere: sql`${installation.value} <> ${value}`,
      })
      .returning();
    if (changed.length === 0) return;
    await tx
      .update(versions)
      .set({ reread: true })
      .where(and(eq(versions.status, "indexed"), eq(versions.gone, false)));
    await tx
      .update(apps)
      .set({ scrubsWanted: sql`${apps.scrubsWanted} + 1`, work: Work.head })
      .where(isNotNull(apps.listedAt));
  });
}
