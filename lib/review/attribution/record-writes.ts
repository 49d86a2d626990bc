/** Writes reviews down, with what follows from them: the plan's state, notifications and the audit log. */
import { sql } from "drizzle-orm";
import { type AuditEvent, recordAudit } from "@/lib/access/audit/record";
import { columnsOf } from "@/lib/platform/db/bulk";
import type { Transaction } from "@/lib/platform/db/database";
import { systemContext } from "@/lib/platform/runtime/context";
import type { Runtime } from "@/lib/platform/runtime/runtime";
import { diffPath } from "@/lib/state/apps/links";
import type { App } from "@/lib/state/apps/tables";
import { raiseAlarm } from "./alarm";
import { recordAroundGate } from "./around-gate";
import type { ReviewOutcome } from "./outcomes";
import { versionReviews } from "./tables";
import { type Observed, serialOf, writerOf } from "./words";

const WRITE_PHRASES: Record<ReviewOutcome, string> = {
  "as-approved": ", as approved",
  partly: ", with part of an approved plan",
  differs: ", differing from its approved plan",
  unverified: " by an approved apply",
  "apply-failed": " by an approved apply that failed",
  unreviewed: " without review",
  unchanged: ", changing nothing",
  rollback: " by a rollback",
  import: " by an import",
  "before-statehouse": " before it was watched",
};

export function auditEventOf(app: App, observed: Observed): AuditEvent {
  const { version, attribution } = observed;
  const { outcome, planId, approvers, aroundGate } = attribution;
  const details = {
    writer: writerOf(observed),
    writerVerified: (observed.own ?? observed.applier) !== undefined,
    storedAt: version.storedAt.toISOString(),
    review: outcome,
    reviewed: ["as-approved", "partly", "unverified", "apply-failed"].includes(outcome),
    ...(planId && { planId, approvers: approvers.join(", "), aroundGate }),
  };
  const part = observed.own?.restoredPart;
  const how = part ? ` by a restore of ${part}` : WRITE_PHRASES[outcome];
  if (version.status === "deleted")
    return { app, details, action: "state.delete", phrase: `saw the state of {app} deleted${how}` };
  const subject = { label: serialOf(version), href: diffPath(app.id, version.id) };
  return { app, details, subject, action: "state.write", phrase: `saw {subject} written to {app}${how}` };
}

/** Gives the ids of those that were not there yet. A first sync has thousands with no plan, which go in as arrays. */
async function insertReviews(tx: Transaction, app: App, batch: Observed[]): Promise<Set<string>> {
  const rows = batch.map(({ version: { id, storedAt }, attribution }) => ({
    ...attribution,
    versionId: id,
    appId: app.id,
    storedAt,
  }));
  const planless = rows
    .filter(({ planId }) => !planId)
    .map((row) => ({ ...row, storedAt: row.storedAt.toISOString() }));
  const { rows: inserted } = await tx.execute<{ id: string }>(sql`
    insert into version_reviews (app_id, version_id, stored_at, outcome)
    select ${app.id}, id, stored_at::timestamptz, outcome
    from ${columnsOf(planless, ["versionId", "storedAt", "outcome"])} as given (id, stored_at, outcome)
    on conflict do nothing returning version_id as id`);
  for (const row of rows.filter(({ planId }) => planId)) {
    inserted.push(
      ...(await tx
        .insert(versionReviews)
        .values(row)
        .onConflictDoNothing()
        .returning({ id: versionReviews.versionId })),
    );
  }
  return new Set(inserted.map(({ id }) => id));
}

export function recordObserved(runtime: Runtime, app: App, batch: Observed[]): Promise<void> {
  return runtime.db.transaction(async (tx) => {
    const ids = await insertReviews(tx, app, batch);
    const news = batch.filter(({ version }) => ids.has(version.id));
    const events: AuditEvent[] = [];
    for (const observed of news)
      events.push(auditEventOf(app, observed), ...(await recordAroundGate(tx, runtime, app, observed)));
    await raiseAlarm(tx, app, news);
    await recordAudit(tx, systemContext(runtime), events);
  });
}
