/** A first sync meets thousands of versions that nobody could have reviewed here. They are recorded in bulk. */

import { sql } from "drizzle-orm";
import { recordAudit } from "@/lib/access/audit/record";
import { columnsOf } from "@/lib/platform/db/bulk";
import { systemContext } from "@/lib/platform/runtime/context";
import type { Runtime } from "@/lib/platform/runtime/runtime";
import type { Written } from "@/lib/state/apps/hooks";
import { observeWrites, plain } from "./observe";
import { auditEventOf } from "./record-writes";
import { watchedSince } from "./watching";

/** Those with no plan, no write by Statehouse and no review yet, and only versions from before it watched. */
async function onlyOldHistory({ db }: Runtime, batch: Written[]): Promise<Set<Written>> {
  const since = new Map<string, Date>();
  for (const { app } of batch)
    if (!since.has(app.sourceId)) since.set(app.sourceId, await watchedSince(db, app.sourceId));
  const old = batch.filter(({ app, written }) =>
    written.every(({ storedAt }) => storedAt < (since.get(app.sourceId) ?? storedAt)),
  );
  if (old.length === 0) return new Set();
  const { rows } = await db.execute<{ id: string }>(sql`
    select id from unnest(${sql.param(old.map(({ app }) => app.id))}::text[]) as given (id)
    where exists (select from plans where app_id = given.id) or exists (select from own_writes where app_id = given.id)
      or exists (select from version_reviews where app_id = given.id and outcome <> 'before-statehouse')`);
  return new Set(old.filter(({ app }) => !rows.some(({ id }) => id === app.id)));
}

/** `observeWrites` for several apps. */
export async function observeAll(runtime: Runtime, batch: Written[]): Promise<void> {
  const old = await onlyOldHistory(runtime, batch);
  const writes = [...old].flatMap(({ app, written }) => written.map((version) => ({ app, version })));
  if (writes.length > 0) {
    const rows = writes.map(({ version }) => ({ ...version, storedAt: version.storedAt.toISOString() }));
    const attribution = plain("before-statehouse");
    await runtime.db.transaction(async (tx) => {
      const inserted = await tx.execute<{ id: string }>(sql`
        insert into version_reviews (version_id, app_id, stored_at, outcome)
        select id, app_id, stored_at::timestamptz, ${attribution.outcome}
        from ${columnsOf(rows, ["id", "appId", "storedAt"])} as given (id, app_id, stored_at)
        on conflict do nothing returning version_id as id`);
      const fresh = new Set(inserted.rows.map(({ id }) => id));
      const events = writes
        .filter(({ version }) => fresh.has(version.id))
        .map(({ app, version }) => auditEventOf(app, { version, attribution }));
      await recordAudit(tx, systemContext(runtime), events);
    });
  }
  for (const entry of batch) if (!old.has(entry)) await observeWrites(runtime, entry.app, entry.written);
}
