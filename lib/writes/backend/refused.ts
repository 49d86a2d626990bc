/** A refused write comes after the infrastructure has changed, and may be the only record of that. */

import { and, desc, eq, isNull, type SQL, sql } from "drizzle-orm";
import { audited, auditedAlone, nothingDone, withResult } from "@/lib/access/acts/audited";
import { authorize, perform } from "@/lib/access/acts/authorize";
import type { AuditedApp } from "@/lib/access/audit/record";
import { type Actor, can, type Permission } from "@/lib/core/permissions/access";
import { among, storable } from "@/lib/platform/db/columns";
import type { Queryable } from "@/lib/platform/db/database";
import { query as detached, read } from "@/lib/platform/db/reads";
import { type Page, type PageQuery, slicePage } from "@/lib/platform/http/paging";
import { explain } from "@/lib/platform/http/responses";
import { isServiceError, ServiceError } from "@/lib/platform/process/errors";
import type { Context } from "@/lib/platform/runtime/context";
import { derivedId } from "@/lib/platform/runtime/ids";
import { type Runtime, sourceOf } from "@/lib/platform/runtime/runtime";
import { OWN_FOLDER } from "@/lib/platform/storage/port/state-names";
import { contentDigest } from "@/lib/state/apps/content-digest";
import { qualifierAtKey } from "@/lib/state/apps/namesakes";
import type { AppAtKey } from "@/lib/state/apps/naming";
import { apps, versions } from "@/lib/state/apps/tables";
import { storeTyped } from "@/lib/state/masking/typed-text";
import { afterTheFact, recordOutcome } from "./store";
import type { RefusedSummary } from "./summary";
import { type ListedRefusal, type RefusedWrite, refusedWrites } from "./tables";
import { backendTasks } from "./tasks";

/** Putting a refused state in place is work for those who may roll back. */
export const HANDLE_REFUSALS: Permission = "rollback";

const NO_SUMMARY: RefusedSummary = {
  serial: null,
  resources: null,
  counts: null,
  changes: [],
  changesLeftOut: 0,
  problem: "Statehouse could not summarise it.",
};

/** The same for each of the CLI's retries. */
function idOf(runtime: Runtime, app: AppAtKey, bytes: Uint8Array): string {
  return derivedId(app.id, contentDigest(runtime.hasher, bytes));
}

export function subjectOf(id: string): { label: string; href: string } {
  return { label: "a refused write", href: `/refused-writes/${id}` };
}

async function storeRefused(
  context: Context,
  app: AppAtKey,
  bytes: Uint8Array,
  reason: string,
  cause: string,
): Promise<string> {
  const { runtime, actor } = context;
  const { source, key, name, workspace } = app;
  const id = idOf(runtime, app, bytes);
  const objectKey = `${source.settings.prefix}${OWN_FOLDER}refused/${key}/${id}`;
  const head = await source.storage.get(key).catch(() => undefined);
  await source.storage.put(objectKey, bytes, { atRest: head?.atRest });
  // Logged before the database is asked, which may be the very thing that has failed.
  runtime.log.warn({ source: source.id, key: objectKey }, "backend: a refused write was kept aside");
  const input = { bytes, head: head?.bytes, passphrase: source.settings.passphrase };
  const summary =
    head === undefined
      ? NO_SUMMARY
      : await runtime.workers.run(backendTasks.summariseRefusedWrite, input).catch(() => NO_SUMMARY);
  await storeTyped(runtime, app.id, { reason, summary }, async (tx, texts) => {
    const set = { actorName: actor.name, ...texts, cause, at: sql`now()`, dismissedAt: null };
    await tx
      .insert(refusedWrites)
      .values({ id, appId: app.id, sourceId: source.id, key, name, workspace, objectKey, size: bytes.length, ...set })
      .onConflictDoUpdate({ target: refusedWrites.id, set });
  });
  return id;
}

/** Never throws, so that the caller learns of the first fault and not of a second. */
export async function keepAside(context: Context, app: AppAtKey, bytes: Uint8Array, error: unknown): Promise<void> {
  const reason = storable(explain(error)?.message ?? "Statehouse failed. Its log has the cause.");
  let id: string | undefined;
  await afterTheFact(context.runtime, async () => {
    if (bytes.length > 0) id = await storeRefused(context, app, bytes, reason, explain(error)?.code ?? "internal");
  });
  const refused = isServiceError(error);
  await recordOutcome(
    context,
    {
      action: "backend.write",
      outcome: refused ? "refused" : "failed",
      phrase: `${refused ? "was refused when trying" : "failed"} to write the state of {app}${id ? ", which is kept as {subject}" : ""}`,
      app,
      subject: id ? subjectOf(id) : undefined,
    },
    { details: { reason } },
  );
}

/** These very bytes have now been stored, as when a retry outlasts a fault. */
export async function forgetRefusal(runtime: Runtime, app: AppAtKey, bytes: Uint8Array): Promise<void> {
  await markDealtWith(runtime.db, idOf(runtime, app, bytes));
}

/** Says whether it was still waiting. */
export async function markDealtWith(db: Queryable, id: string): Promise<boolean> {
  const changed = await db
    .update(refusedWrites)
    .set({ dismissedAt: sql`now()` })
    .where(and(eq(refusedWrites.id, id), isNull(refusedWrites.dismissedAt)))
    .returning({ id: refusedWrites.id });
  return changed.length > 0;
}

export async function loadRefusedBytes(runtime: Runtime, write: RefusedWrite): Promise<Uint8Array> {
  const object = await sourceOf(runtime, write).storage.get(write.objectKey);
  if (!object) throw new ServiceError("not-found", `${write.objectKey} has been removed from ${write.sourceId}.`);
  return object.bytes;
}

export function appOf({ appId, key, name }: RefusedWrite): AuditedApp {
  return { id: appId, key, name };
}

async function selectRefusals(runtime: Runtime, where: SQL | undefined): Promise<ListedRefusal[]> {
  const configured = among(
    refusedWrites.sourceId,
    runtime.sources.map(({ id }) => id),
  );
  const { status, serial, resources, storedAt } = versions;
  const rows = await read(
    runtime.db,
    detached
      .select({
        write: refusedWrites,
        app: { id: apps.id, qualifier: apps.qualifier },
        head: { status, serial, resources, storedAt },
        locked: sql<boolean>`exists (select from locks where source_id = ${refusedWrites.sourceId} and key = ${refusedWrites.key})`,
      })
      .from(refusedWrites)
      .leftJoin(apps, eq(apps.id, refusedWrites.appId))
      .leftJoin(versions, eq(versions.id, apps.headId))
      .where(and(configured, where))
      .orderBy(desc(refusedWrites.at), refusedWrites.id),
  );
  return rows.map(({ write, app, head, locked }) => ({
    ...write,
    head: head?.status ? head : null,
    locked,
    qualifier: qualifierAtKey(runtime, write.sourceId, app?.id ? app : null),
  }));
}

/** Newest first. */
export async function listRefusedWrites(
  context: Context,
  query: PageQuery & { dismissed?: boolean },
): Promise<Page<ListedRefusal>> {
  const { runtime, actor } = context;
  await authorize(context, { permission: HANDLE_REFUSALS, action: "view", attempt: "see refused writes", app: "any" });
  const rows = await selectRefusals(runtime, query.dismissed ? undefined : isNull(refusedWrites.dismissedAt));
  return slicePage(
    rows.filter((write) => can(actor, HANDLE_REFUSALS, write)),
    query,
  );
}

export async function getRefusedWrite(
  context: Context,
  id: string,
  action: string,
  attempt: string,
): Promise<ListedRefusal> {
  await authorize(context, { permission: HANDLE_REFUSALS, action, attempt, app: "any" });
  const [row] = await selectRefusals(context.runtime, eq(refusedWrites.id, id));
  if (row && can(context.actor, HANDLE_REFUSALS, row)) return row;
  throw new ServiceError("not-found", "There is no such refused write. GET /api/v1/refused-writes lists them.");
}

/** The file holds secrets, so it takes one of the two permissions that give raw state. */
export function downloadPermission(actor: Actor, write: RefusedWrite): Permission {
  return can(actor, "state:read", write) ? "state:read" : "reveal";
}

export async function downloadRefusedWrite(context: Context, id: string): Promise<Uint8Array> {
  const { runtime, actor } = context;
  const act = { action: "state.download", attempt: "download a refused write" };
  const write = await getRefusedWrite(context, id, act.action, act.attempt);
  const app = appOf(write);
  return perform(context, { ...act, permission: downloadPermission(actor, write), app }, async () => {
    const bytes = await loadRefusedBytes(runtime, write);
    const event = { action: act.action, phrase: "downloaded {subject} to {app}", app, subject: subjectOf(id) };
    return withResult(await auditedAlone(context, event), bytes);
  });
}

/** Takes it off the list. The file stays in storage. */
export async function dismissRefusedWrite(context: Context, id: string): Promise<void> {
  const [action, attempt] = ["backend.dismiss", "dismiss a refused write"];
  const app = appOf(await getRefusedWrite(context, id, action, attempt));
  await perform(context, { permission: HANDLE_REFUSALS, action, attempt, app }, () =>
    context.runtime.db.transaction(async (tx) => {
      if (!(await markDealtWith(tx, id))) return nothingDone();
      return audited(tx, context, { action, phrase: "dismissed {subject} to {app}", app, subject: subjectOf(id) });
    }),
  );
}
