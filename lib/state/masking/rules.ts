/** Masks everything again when the rules change: the config file's, or the code's own after an upgrade. */
import { and, eq, ne, type SQL, sql } from "drizzle-orm";
import type { MaskingRules } from "@/lib/core/secrets/model";
import { among } from "@/lib/platform/db/columns";
import type { Queryable } from "@/lib/platform/db/database";
import { installation } from "@/lib/platform/db/tables";
import { derivedId } from "@/lib/platform/runtime/ids";
import type { Runtime } from "@/lib/platform/runtime/runtime";
import { EVERY_PART } from "@/lib/state/apps/tables";
import { forgetFacts } from "./knowledge";
import { everyAppId, orderReread } from "./orders";
import { facts } from "./tables";

const NAME = "masking-rules";
/** Stands for the rules of a secret that an admin declared, which no change of rules releases. */
export const DECLARED = "declared";

interface Adopted {
  id: string;
  rules: MaskingRules;
  /** The config file's last rules that were different. */
  previous?: MaskingRules;
}

export function rulesId({ maskingCode, settings }: Runtime): string {
  return `${maskingCode.slice(0, 6)}.${derivedId(JSON.stringify(settings.masking)).slice(0, 6)}`;
}

export async function adoptedRules(db: Queryable): Promise<Adopted | undefined> {
  const [row] = await db.select().from(installation).where(eq(installation.name, NAME));
  return row && (JSON.parse(row.value) as Adopted);
}

export async function adoptRules(runtime: Runtime): Promise<void> {
  const [id, rules] = [rulesId(runtime), runtime.settings.masking];
  await runtime.db.transaction(async (tx) => {
    const before = await adoptedRules(tx);
    if (before?.id === id) return;
    const previous = JSON.stringify(before?.rules) === JSON.stringify(rules) ? before?.previous : before?.rules;
    const value = JSON.stringify({ id, rules, previous } satisfies Adopted);
    await tx
      .insert(installation)
      .values({ name: NAME, value })
      .onConflictDoUpdate({ target: installation.name, set: { value } });
    await forgetFacts(tx, eq(facts.kind, "exempt"));
    await orderReread(tx, await everyAppId(tx), EVERY_PART);
  });
}

/** What a file that is read again teaches under the present rules, and what it taught only under the previous ones. */
export interface Relearned {
  kept: string[];
  released: string[];
}

export async function noteRelearned(runtime: Runtime, { kept, released }: Relearned): Promise<void> {
  const rules = rulesId(runtime);
  const learnedEarlier = (digests: string[]): SQL | undefined =>
    and(
      among(facts.digest, digests),
      among(facts.kind, ["secret", "word", "marked-word"]),
      ne(facts.rules, rules),
      ne(facts.rules, DECLARED),
    );
  if (kept.length > 0) await runtime.db.update(facts).set({ rules, released: false }).where(learnedEarlier(kept));
  if (released.length > 0) await runtime.db.update(facts).set({ released: true }).where(learnedEarlier(released));
}

/** Only once every file has been read again is it known that no other still teaches them. */
export function releaseIsDue({ sources }: Runtime): SQL<boolean> {
  const configured = among(
    sql`owner.source_id`,
    sources.map(({ id }) => id),
  );
  return sql`(exists (select from facts where released) and not exists (
    select from versions join apps as owner on owner.id = versions.app_id where reread and ${configured}))`;
}

/** Forgets the secrets that the present rules exempt, and has their copies read again. */
export async function releaseSecrets(runtime: Runtime): Promise<void> {
  const { rows } = await runtime.db.execute<{ due: boolean }>(sql`select ${releaseIsDue(runtime)} as due`);
  if (!rows[0]?.due) return;
  await runtime.db.transaction(async (tx) => {
    if (await forgetFacts(tx, eq(facts.released, true))) await orderReread(tx, await everyAppId(tx));
  });
}
