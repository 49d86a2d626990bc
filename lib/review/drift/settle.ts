/** Works out what counts, from what was found and what is accepted, and tells people once if that differs. */
import { and, eq, sql } from "drizzle-orm";
import type { AuditEvent } from "@/lib/access/audit/record";
import type { DriftNews } from "@/lib/access/inbox/kinds";
import { objectKey } from "@/lib/core/diff/model";
import { severities } from "@/lib/core/diff-view/items";
import { plural } from "@/lib/core/text/words";
import { among } from "@/lib/platform/db/columns";
import type { Transaction } from "@/lib/platform/db/database";
import type { Runtime } from "@/lib/platform/runtime/runtime";
import type { App } from "@/lib/state/apps/tables";
import { driftPath } from "./links";
import { announce } from "./notices";
import { type Check, updateCheck } from "./store";
import { driftAcceptances } from "./tables";

export interface Settled {
  check: Check;
  /** What people were told. */
  news?: DriftNews;
  /** For the acceptances that have ended. */
  events: AuditEvent[];
}

function newsOf(before: readonly string[], after: readonly string[], byCheck: boolean): DriftNews | undefined {
  const told = new Set(before);
  const hasMore = after.some((id) => !told.has(id));
  if (!hasMore && after.length === before.length) return undefined;
  if (after.length === 0) return byCheck ? "cleared" : "accepted";
  if (byCheck) return before.length === 0 ? "appeared" : "changed";
  return hasMore ? "returned" : undefined;
}

/** `check` is locked. `checkedAt` is given when a new check is the occasion. */
export async function settle(
  tx: Transaction,
  runtime: Runtime,
  app: App,
  check: Check,
  checkedAt?: Date,
): Promise<Settled> {
  const { attributeId, appId, until } = driftAcceptances;
  const all = await tx
    .select({ id: attributeId, over: sql<boolean>`${until} <= now()` })
    .from(driftAcceptances)
    .where(eq(appId, app.id));
  const present = new Set(check.attributes.map(({ id }) => id));
  const accepted = new Set(all.flatMap(({ id, over }) => (present.has(id) && !over ? id : [])));
  const ended = all.filter(({ id }) => !accepted.has(id));
  if (ended.length > 0)
    await tx.delete(driftAcceptances).where(
      and(
        eq(appId, app.id),
        among(
          attributeId,
          ended.map(({ id }) => id),
        ),
      ),
    );

  const open = check.attributes.filter(({ id }) => !accepted.has(id));
  const drifted = open.length > 0;
  const [firstFound] = open.map(({ foundAt }) => foundAt).sort();
  const turned = firstFound ? new Date(firstFound) : (checkedAt ?? new Date());
  const counted = open.map(({ id }) => id);
  const news = newsOf(check.counted, counted, checkedAt !== undefined);
  const settled = await updateCheck(tx, check, {
    ...{ drifted, counted, accepted: accepted.size, outside: new Set(open.map(objectKey)).size },
    since: check.since && drifted === check.drifted ? check.since : turned,
    severity: severities.find((level) => open.some(({ severity }) => severity === level)) ?? null,
  });
  if (news) await announce(tx, runtime, app, settled, news);
  const expired = ended.filter(({ id }) => present.has(id)).length;
  const event = {
    action: "drift.lapse",
    phrase: `ended ${plural(ended.length, "acceptance")} of {subject} in {app}`,
    app,
    subject: { label: "drift", href: driftPath(app.id) },
    details: { "past their end date": expired, "changed again or cleared": ended.length - expired },
  };
  return { check: settled, news, events: ended.length > 0 ? [event] : [] };
}
