import { desc, sql } from "drizzle-orm";
import { inBatches } from "@/lib/core/lists/in-batches";
import { recordedKind } from "@/lib/core/permissions/access";
import type { Typed } from "@/lib/core/secrets/typed";
import { columnsOf } from "@/lib/platform/db/bulk";
import { storable } from "@/lib/platform/db/columns";
import type { Queryable, Transaction } from "@/lib/platform/db/database";
import type { Context } from "@/lib/platform/runtime/context";
import type { Runtime } from "@/lib/platform/runtime/runtime";
import { hashEntry } from "./chain";
import { sign } from "./signature";
import { type AuditEntry, auditEntries, auditTexts, type EntryTexts, type Outcome } from "./tables";

export interface AuditedApp {
  id: string;
  key: string;
  name: string;
}

export interface AuditEvent {
  /** `noun.verb`, such as `plan.approve`. The noun is the kind that the audit page filters by. */
  action: string;
  /** The sentence after the actor's name: "approved {subject} for {app}". Names belong in `subject` or `details`. */
  phrase: string;
  outcome?: Outcome;
  app?: AuditedApp;
  subject?: { label: string; href?: string };
  /** Never an attribute value. */
  details?: Record<string, string | number | boolean | null | undefined>;
  /** What someone typed. An entry can never be changed, so this is kept beside it. */
  texts?: Typed<EntryTexts>;
}

/** Who acts, and the key that signs for them. A `Context` is one. */
export interface Author extends Pick<Context, "actor" | "origin"> {
  runtime: Pick<Runtime, "hashKey"> & Partial<Pick<Runtime, "jobs">>;
  /** The database has not been migrated to hold signatures, as when it is backed up before an upgrade. */
  unsigned?: boolean;
}

export const CHECKPOINT_JOB = "audit-checkpoint";

const CHAIN_LOCK = 7_002;

/** Until an entry that is being recorded has committed, or been undone. */
export async function waitForRecording(db: Queryable): Promise<void> {
  await db.execute(sql`select pg_advisory_xact_lock_shared(${CHAIN_LOCK})`);
}

function text(value: string | null | undefined): string | null {
  return value === null || value === undefined ? null : storable(value);
}

/** Call it last in the act's transaction: it holds the chain's lock until the commit. */
export async function recordAudit(
  tx: Transaction,
  { actor, origin, runtime, unsigned }: Author,
  events: AuditEvent | AuditEvent[],
): Promise<void> {
  // The database's clock, read once the lock is held, keeps times in the chain's order across replicas.
  const { rows } = await tx.execute<{ now: number }>(
    sql`select (extract(epoch from clock_timestamp()) * 1000)::float8 as now from pg_advisory_xact_lock(${CHAIN_LOCK})`,
  );
  const at = new Date(Number(rows[0]?.now));
  const [last] = await tx
    .select({ seq: auditEntries.seq, hash: auditEntries.hash })
    .from(auditEntries)
    .orderBy(desc(auditEntries.seq))
    .limit(1);
  let previous = last ?? { seq: 0, hash: "" };
  const entries = [events].flat().map((event): AuditEntry => {
    const entry = {
      seq: previous.seq + 1,
      at,
      actorKind: recordedKind(actor),
      actorId: storable(actor.id),
      actorName: storable(actor.name),
      ip: text(origin.ip),
      userAgent: text(origin.userAgent?.slice(0, 300)),
      action: event.action,
      outcome: event.outcome ?? "ok",
      phrase: event.phrase,
      appId: text(event.app?.id),
      appKey: text(event.app?.key),
      appName: text(event.app?.name),
      subjectLabel: text(event.subject?.label),
      subjectHref: text(event.subject?.href),
      details: JSON.stringify({
        ...event.details,
        "personal token": actor.personalToken?.name,
        personalTokenId: actor.personalToken?.id,
        "CI job": actor.job?.id,
      }),
    };
    previous = { seq: entry.seq, hash: hashEntry(previous.hash, entry) };
    return { ...entry, hash: previous.hash, signature: sign(runtime.hashKey, "entry", previous.hash) };
  });
  const beside = [events]
    .flat()
    .flatMap(({ app, texts }, index) => (texts ? [{ seq: (last?.seq ?? 0) + 1 + index, appId: app?.id, texts }] : []));
  if (beside.length > 0) await tx.insert(auditTexts).values(beside);
  const signature = unsigned ? sql`` : sql`, signature`;
  for (const batch of inBatches(entries, 500)) {
    // One array for each column, as a first sync records thousands at a time.
    await tx.execute(sql`
      insert into audit_entries (seq, at, actor_kind, actor_id, actor_name, ip, user_agent, action, outcome, phrase,
        app_id, app_key, app_name, subject_label, subject_href, details, hash${signature})
      select seq::bigint, ${at}::timestamptz, kind, id, name, ip, client, action, outcome, phrase,
        app_id, app_key, app_name, label, href, details, hash${signature}
      from ${columnsOf(batch, ["seq", "actorKind", "actorId", "actorName", "ip", "userAgent", "action", "outcome", "phrase", "appId", "appKey", "appName", "subjectLabel", "subjectHref", "details", "hash", "signature"])}
        as given (seq, kind, id, name, ip, client, action, outcome, phrase, app_id, app_key, app_name, label, href, details, hash, signature)`);
  }
  runtime.jobs?.wake(CHECKPOINT_JOB);
}
