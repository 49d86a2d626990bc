/** Entries as people read them: with the text that they refer to as it is today, and without any known secret. */

import { sql } from "drizzle-orm";
import { type AuditEntry, auditTexts, type EntryTexts } from "@/lib/access/audit/tables";
import { groupBy } from "@/lib/core/lists/group-by";
import { among } from "@/lib/platform/db/columns";
import type { Queryable } from "@/lib/platform/db/database";
import { query, read } from "@/lib/platform/db/reads";
import type { Runtime } from "@/lib/platform/runtime/runtime";
import { planLabel } from "@/lib/review/plans/acts";
import { plans } from "@/lib/review/plans/tables";
import { qualifiedLabels } from "@/lib/state/apps/namesakes";
import { maskedByApp } from "@/lib/state/masking/typed-text";
import { rollbacks } from "@/lib/writes/rollback/tables";
import { detailsOf, type Qualified } from "./sentence";

export interface ShownEntry extends AuditEntry, Qualified {
  /** The entry as it was hashed, unless `masked` is set. */
  recorded: AuditEntry;
  /** The entry itself holds a known secret or a title that may be redacted, and `recorded` is without it. */
  masked: boolean;
}

interface Today extends EntryTexts {
  /** To stand for the entry's own label, if that must not be shown. */
  label?: string;
}

interface Maskable extends EntryTexts {
  own: Pick<AuditEntry, "subjectLabel" | "subjectHref" | "userAgent">;
  ownDetails: ReturnType<typeof detailsOf>;
}

function planIdOf({ subjectHref }: AuditEntry): string | undefined {
  return subjectHref?.match(/^\/plans\/(\w+)$/)?.[1];
}

function rollbackIdOf(entry: AuditEntry): string | undefined {
  return detailsOf(entry).rollbackId?.toString();
}

/** An entry from an earlier release holds the title that the plan had then, which may be one that is redacted. */
function titleFor({ subjectLabel }: AuditEntry, plan: { id: string; title: string; redacted: boolean }): Today {
  const label = planLabel(plan.id);
  if (subjectLabel === label || subjectLabel === plan.title) return { subject: plan.title };
  return plan.redacted ? { subject: plan.title, label } : {};
}

/** One statement, however many entries there are. */
async function textsToday(db: Queryable, entries: AuditEntry[]): Promise<Map<number, Today>> {
  const idsOf = (idOf: typeof planIdOf): string[] => [...new Set(entries.flatMap((entry) => idOf(entry) ?? []))];
  const redacted = sql<boolean>`exists (select from plan_events where plan_id = plans.id and redaction is not null)`;
  const seqs = sql.param(entries.map(({ seq }) => seq));
  const [titles, reasons, beside] = await Promise.all([
    read(
      db,
      query
        .select({ id: plans.id, title: plans.title, redacted })
        .from(plans)
        .where(among(plans.id, idsOf(planIdOf))),
    ),
    read(
      db,
      query
        .select({ id: rollbacks.id, reason: rollbacks.reason })
        .from(rollbacks)
        .where(among(rollbacks.id, idsOf(rollbackIdOf))),
    ),
    read(
      db,
      query
        .select({ seq: auditTexts.seq, texts: auditTexts.texts })
        .from(auditTexts)
        .where(sql`${auditTexts.seq} = any(${seqs}::bigint[])`),
    ),
  ]);
  const planOf = new Map(titles.map((plan) => [plan.id, plan]));
  const reasonOf = new Map(reasons.map(({ id, reason }) => [id, { reason }]));
  const textsOf = new Map(beside.map(({ seq, texts }) => [seq, texts]));
  return new Map(
    entries.map((entry) => {
      const plan = planOf.get(planIdOf(entry) ?? "");
      const texts = textsOf.get(entry.seq);
      const details = texts?.details ?? reasonOf.get(rollbackIdOf(entry) ?? "");
      return [entry.seq, { details, ...(plan ? titleFor(entry, plan) : { subject: texts?.subject }) }];
    }),
  );
}

function maskableOf(entry: AuditEntry, today: Today | undefined): Maskable {
  const { subjectLabel, subjectHref, userAgent } = entry;
  const own = { subjectLabel: today?.label ?? subjectLabel, subjectHref, userAgent };
  return { own, ownDetails: detailsOf(entry), subject: today?.subject, details: today?.details };
}

function shown(entry: AuditEntry, { own, ownDetails, subject, details }: Maskable): ShownEntry {
  const detailsText = JSON.stringify(ownDetails);
  const sameDetails = detailsText === JSON.stringify(detailsOf(entry));
  const recorded = { ...entry, ...own, details: sameDetails ? entry.details : detailsText };
  return {
    ...recorded,
    subjectLabel: subject ?? recorded.subjectLabel,
    details: details ? JSON.stringify({ ...details, ...ownDetails }) : recorded.details,
    recorded,
    masked: JSON.stringify(recorded) !== JSON.stringify(entry),
  };
}

export async function showEntries(runtime: Runtime, entries: AuditEntry[]): Promise<ShownEntry[]> {
  const byApp = groupBy(entries, ({ appId }) => appId ?? "");
  const [today, labels] = await Promise.all([
    textsToday(runtime.db, entries),
    qualifiedLabels(runtime.db, [...byApp.keys()]),
  ]);
  const texts = new Map(
    Array.from(byApp, ([appId, ofApp]) => [appId, ofApp.map((entry) => maskableOf(entry, today.get(entry.seq)))]),
  );
  const masked = (await maskedByApp(runtime, texts)).flat();
  const maskedOf = new Map([...byApp.values()].flat().map(({ seq }, index) => [seq, masked[index]]));
  return entries.map((entry) => ({
    ...shown(entry, maskedOf.get(entry.seq) as Maskable),
    qualifiedLabel: labels.get(entry.appId ?? ""),
  }));
}
