/** A rollback's intent and outcome, each with its audit entry. */

import { and, eq, isNull, ne, sql } from "drizzle-orm";
import { type Audited, audited } from "@/lib/access/acts/audited";
import { type AuditEvent, recordAudit } from "@/lib/access/audit/record";
import { notify } from "@/lib/access/notifications/queue";
import { replaceKeys } from "@/lib/core/terraform/address";
import { appLabel } from "@/lib/core/terraform/workspace";
import { listed } from "@/lib/core/text/words";
import type { Queryable } from "@/lib/platform/db/database";
import type { Runtime } from "@/lib/platform/runtime/runtime";
import { ownWrites } from "@/lib/state/apps/tables";
import { refusal } from "./check";
import { deed, extentLabel, partLabel, requestPath } from "./model";
import { type Rollback, rollbacks } from "./tables";

/** Longer than any request to storage is waited for. */
const WATCH_MINUTES = 10;

const PHRASES = {
  request: ["asked to ", "base"],
  confirm: ["confirmed ", "going"],
  cancel: ["cancelled the request to ", "base"],
  start: ["began to ", "base"],
  complete: ["", "past"],
  fail: ["could not ", "base"],
} as const;

export type Stage = keyof typeof PHRASES;

const ADDRESSES_IN_LOG = 50;

/** An entry can never be masked again, so it has no key, which may prove to be a secret. It links to the full list. */
function selectionInLog({ selection }: Rollback): string | undefined {
  const names = selection?.map((address) => replaceKeys(address, () => "…"));
  return names && listed([...new Set(names)], ADDRESSES_IN_LOG);
}

export function eventOf(rollback: Rollback, stage: Stage): AuditEvent {
  const [opening, form] = PHRASES[stage];
  return {
    action: `rollback.${stage}`,
    phrase: opening + deed(rollback, form, "{app}", "{subject}"),
    app: rollback.app,
    subject: { label: extentLabel(rollback), href: requestPath(rollback) },
    details: {
      rollbackId: rollback.id,
      to: rollback.toVersionId,
      only: selectionInLog(rollback),
      replaced: rollback.expectedHead,
      serial: rollback.serial ?? undefined,
      confirmedBy: rollback.confirmer?.actor.name,
      accepted: rollback.accepted.join(", ") || undefined,
      problem: rollback.problem ?? undefined,
    },
  };
}

export async function reload(db: Queryable, { id }: Pick<Rollback, "id">): Promise<Rollback> {
  const [rollback] = await db.select().from(rollbacks).where(eq(rollbacks.id, id));
  if (!rollback) throw new Error("The rollback's record is missing.");
  return rollback;
}

async function markAsOurs(tx: Queryable, rollback: Rollback, contentDigest: string): Promise<void> {
  const set = {
    kind: "rollback" as const,
    actorId: rollback.requesterId,
    actorName: rollback.requester.actor.name,
    reason: rollback.reason,
    restoredVersionId: rollback.toVersionId,
    replacedVersionId: rollback.expectedHead,
    restoredPart: partLabel(rollback),
  };
  await tx
    .insert(ownWrites)
    .values({ appId: rollback.appId, contentDigest, ...set })
    .onConflictDoUpdate({ target: [ownWrites.appId, ownWrites.contentDigest], set });
}

/** Refuses if recovery has given this rollback up, as it does when a process stalls for longer than its lease. */
export function recordIntent(
  runtime: Runtime,
  { id, appId }: Rollback,
  intent: { serial: number; contentDigest: string; ownTrace: string | null },
): Promise<Audited<void>> {
  return runtime.db.transaction(async (tx) => {
    const [rollback] = await tx
      .update(rollbacks)
      .set(intent)
      .where(and(eq(rollbacks.id, id), eq(rollbacks.status, "running")))
      .returning();
    if (!rollback)
      throw refusal("interrupted", "The rollback stalled and was given up. Nothing was written. Try again.");
    // An earlier try made the same bytes, and must not take this write for its own.
    await tx
      .update(rollbacks)
      .set({ contentDigest: null, watchUntil: null })
      .where(
        and(
          eq(rollbacks.appId, appId),
          eq(rollbacks.status, "failed"),
          eq(rollbacks.contentDigest, intent.contentDigest),
        ),
      );
    await markAsOurs(tx, rollback, intent.contentDigest);
    return audited(tx, { ...rollback.requester, runtime }, eventOf(rollback, "start"));
  });
}

/** Also corrects a failure whose write landed late. */
export function recordWritten(runtime: Runtime, { id }: Rollback, contentDigest: string): Promise<void> {
  return runtime.db.transaction(async (tx) => {
    const [rollback] = await tx
      .update(rollbacks)
      .set({ status: "done", problem: null, unsettled: true, watchUntil: null })
      .where(and(eq(rollbacks.id, id), ne(rollbacks.status, "done")))
      .returning();
    if (!rollback) return;
    const { app, requester, serial } = rollback;
    await markAsOurs(tx, rollback, contentDigest);
    await notify(tx, {
      event: "rollback",
      app,
      text: `${requester.actor.name} ${deed(rollback, "past", appLabel(app))}, as serial ${serial}.`,
      path: requestPath(rollback),
    });
    await recordAudit(tx, { ...requester, runtime }, eventOf(rollback, "complete"));
  });
}

export interface Failure {
  message: string;
  /** No put was sent. */
  certain: boolean;
  /** The request's own refusal entry covers it. */
  audited: boolean;
}

/** Changes nothing if an intent has been recorded since `seen` was read. */
export function recordUnwritten(runtime: Runtime, seen: Rollback, failure: Failure): Promise<void> {
  const { contentDigest } = seen;
  // After a fault, a request for the lock may be on its way too.
  const watchUntil = failure.certain && failure.audited ? null : sql`now() + make_interval(mins => ${WATCH_MINUTES})`;
  return runtime.db.transaction(async (tx) => {
    const [rollback] = await tx
      .update(rollbacks)
      .set({ status: "failed", problem: failure.message, watchUntil })
      .where(
        and(
          eq(rollbacks.id, seen.id),
          eq(rollbacks.status, "running"),
          contentDigest ? undefined : isNull(rollbacks.contentDigest),
        ),
      )
      .returning();
    if (!rollback) return;
    if (contentDigest) {
      await tx
        .delete(ownWrites)
        .where(and(eq(ownWrites.appId, seen.appId), eq(ownWrites.contentDigest, contentDigest)));
    } else if (failure.audited) return;
    const event = eventOf(rollback, "fail");
    await recordAudit(tx, { ...rollback.requester, runtime }, { ...event, outcome: "failed" });
  });
}
