/** Masks again when the rules change: the config file's, the stored ones, or the code's own after an upgrade. */
import { and, eq, ne, type SQL, sql } from "drizzle-orm";
import type { ProviderSchema } from "@/lib/core/providers/model";
import type { MaskingRules, PathRule } from "@/lib/core/secrets/model";
import { among } from "@/lib/platform/db/columns";
import type { Queryable, Transaction } from "@/lib/platform/db/database";
import { derivedId, randomId } from "@/lib/platform/runtime/ids";
import type { Runtime } from "@/lib/platform/runtime/runtime";
import { addRules } from "@/lib/platform/workers/task";
import { EVERY_PART } from "@/lib/state/apps/tables";
import { DECLARED, forgetFacts, lockLearning } from "./knowledge";
import { everyAppId, orderReread } from "./orders";
import { SPREAD_LOCK } from "./spread";
import { install, installed, rulesStamp, STAMP } from "./stored-rules";
import { facts } from "./tables";

const NAME = "masking-rules";
const WITHDRAWN = "masking-withdrawn";
/** The stamp of the stored rules under which every app was last ordered to be read again. */
const READ_UNDER = "masking-read-under";

interface Adopted {
  id: string;
  rules: MaskingRules;
  /** The config file's last rules that were different. */
  previous?: MaskingRules;
}

/** Stored rules and schemas that are gone, and whose secrets may have to be released. */
export interface Withdrawn {
  mask: (PathRule & { appId: string | null })[];
  schemas: ProviderSchema[];
}

export function rulesId({ maskingCode, settings }: Runtime): string {
  return `${maskingCode.slice(0, 6)}.${derivedId(JSON.stringify(settings.masking)).slice(0, 6)}`;
}

/** Names all the rules that a fact is learned under, the stored ones included. */
export function learningId(runtime: Runtime, stamp: string): string {
  return rulesId(runtime) + stamp;
}

async function installedJson<T>(db: Queryable, name: string): Promise<T | undefined> {
  const value = await installed(db, name);
  return value ? (JSON.parse(value) as T) : undefined;
}

function adoptedRules(db: Queryable): Promise<Adopted | undefined> {
  return installedJson(db, NAME);
}

/** What each app was masked under before, if any of that is gone. */
export async function previousRules({
  db,
  settings,
}: Runtime): Promise<{ stamp: string; of(appId: string): MaskingRules } | undefined> {
  const stamp = await rulesStamp(db);
  const configured = (await adoptedRules(db))?.previous;
  const withdrawn = await installedJson<Withdrawn>(db, WITHDRAWN);
  if (!configured && !withdrawn) return undefined;
  const of = (appId: string): MaskingRules =>
    addRules(configured ?? settings.masking, {
      mask: withdrawn?.mask.filter((rule) => rule.appId === appId),
      schemas: withdrawn?.schemas,
    });
  return { stamp, of };
}

/** A transaction that changes stored rules. No file is stored or learned from until it ends. */
export function whileMaskingIsPaused<Result>(
  runtime: Runtime,
  work: (tx: Transaction) => Promise<Result>,
): Promise<Result> {
  return runtime.db.transaction(async (tx) => {
    await lockLearning(tx);
    await tx.execute(sql`select pg_advisory_xact_lock(${SPREAD_LOCK})`);
    return work(tx);
  });
}

/** Has every file that is being masked done again. Call it in `whileMaskingIsPaused`, before any reread is ordered. */
export async function noteRuleChange(
  tx: Transaction,
  { mask = [], schemas = [] }: Partial<Withdrawn> = {},
): Promise<void> {
  const { rows } = await tx.execute<{ releasing: boolean }>(
    sql`select exists (select from versions where reread) or exists (select from facts where released) as releasing`,
  );
  const earlier = rows[0]?.releasing ? await installedJson<Withdrawn>(tx, WITHDRAWN) : undefined;
  const all = { mask: [...(earlier?.mask ?? []), ...mask], schemas: [...(earlier?.schemas ?? []), ...schemas] };
  await install(tx, WITHDRAWN, all.mask.length + all.schemas.length > 0 ? JSON.stringify(all) : "");
  await install(tx, STAMP, randomId());
}

export async function adoptRules(runtime: Runtime): Promise<void> {
  const [id, rules] = [rulesId(runtime), runtime.settings.masking];
  await runtime.db.transaction(async (tx) => {
    const before = await adoptedRules(tx);
    if (before?.id === id) return;
    const previous = JSON.stringify(before?.rules) === JSON.stringify(rules) ? before?.previous : before?.rules;
    await install(tx, NAME, JSON.stringify({ id, rules, previous } satisfies Adopted));
    await install(tx, READ_UNDER, await rulesStamp(tx));
    await forgetFacts(tx, eq(facts.kind, "exempt"));
    await orderReread(tx, await everyAppId(tx), EVERY_PART);
  });
}

/** What a file that is read again teaches under the present rules, and what it taught only under the previous ones. */
export interface Relearned {
  kept: string[];
  released: string[];
}

export async function noteRelearned(runtime: Runtime, stamp: string, { kept, released }: Relearned): Promise<void> {
  const rules = learningId(runtime, stamp);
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
  const isDue = async (db: Queryable): Promise<boolean> =>
    (await db.execute<{ due: boolean }>(sql`select ${releaseIsDue(runtime)} as due`)).rows[0]?.due === true;
  if (!(await isDue(runtime.db))) return;
  await whileMaskingIsPaused(runtime, async (tx) => {
    const stamp = await rulesStamp(tx);
    if ((await installed(tx, READ_UNDER)) !== stamp) {
      // A stored rule has only its own apps read again, and any other may still teach the same secret.
      await install(tx, READ_UNDER, stamp);
      await orderReread(tx, await everyAppId(tx));
    } else if (await isDue(tx)) {
      await forgetFacts(tx, eq(facts.released, true));
      await orderReread(tx, await everyAppId(tx));
    }
  });
}
