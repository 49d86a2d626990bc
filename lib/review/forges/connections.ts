import { and, desc, eq, gt, isNotNull, or, type SQL, sql } from "drizzle-orm";
import { audited, auditedAlone, withResult } from "@/lib/access/acts/audited";
import { type Act, authorize, perform } from "@/lib/access/acts/authorize";
import type { AuditEvent } from "@/lib/access/audit/record";
import { repositoryName } from "@/lib/core/repository/address";
import { inSeconds } from "@/lib/platform/db/columns";
import type { Queryable } from "@/lib/platform/db/database";
import { ServiceError } from "@/lib/platform/process/errors";
import type { Context } from "@/lib/platform/runtime/context";
import { randomId } from "@/lib/platform/runtime/ids";
import { seal } from "@/lib/platform/runtime/keys";
import { isForgeError } from "./clients/errors";
import { type ForgeJson, type ForgeTestJson, type NewForge, normalUrl } from "./json";
import { allForges } from "./locate";
import { accountOf } from "./open";
import { queueAgain } from "./publications";
import { type Forge, forges, publications } from "./tables";

/** How far back a new connection publishes what it has missed. */
const CATCH_UP_SECONDS = 30 * 86_400;

const isUnpublished = sql`${publications.publishedVersion} is distinct from ${publications.version}`;

function act(verb: string): Act {
  return { permission: "admin", action: `forge.${verb}`, attempt: `${verb} a forge` };
}

function auditOf(verb: string, phrase: string, { kind, url }: Forge): AuditEvent {
  return { action: `forge.${verb}`, phrase, subject: { label: url, href: "/settings/forges" }, details: { kind } };
}

function found([forge]: Forge[]): Forge {
  if (forge) return forge;
  throw new ServiceError("not-found", "There is no such forge. GET /api/v1/forges lists them.");
}

function sealed({ runtime }: Context, token: string): string {
  return seal(Buffer.from(token), runtime.hashKey);
}

function failingOn(forgeId: string): SQL | undefined {
  return and(eq(publications.forgeId, forgeId), isNotNull(publications.problem));
}

async function shown(db: Queryable, { id, kind, url, createdAt, pausedUntil }: Forge): Promise<ForgeJson> {
  const [totals] = await db
    .select({
      waiting: sql<number>`count(*) filter (where ${isUnpublished})::int`,
      lastPublishedAt: sql<string | null>`max(${publications.published}::json ->> 'at')`,
    })
    .from(publications)
    .where(eq(publications.forgeId, id));
  const [failed] = await db
    .select()
    .from(publications)
    .where(failingOn(id))
    .orderBy(desc(publications.failedAt))
    .limit(1);
  return {
    id,
    kind,
    url,
    createdAt: createdAt.toISOString(),
    pausedUntil: pausedUntil && pausedUntil > new Date() ? pausedUntil.toISOString() : null,
    waiting: totals?.waiting ?? 0,
    lastPublishedAt: totals?.lastPublishedAt ?? null,
    lastFailure:
      failed?.problem && failed.failedAt
        ? {
            at: failed.failedAt.toISOString(),
            repository: repositoryName(failed.repository),
            pullRequest: failed.pullRequest,
            message: failed.problem,
          }
        : null,
  };
}

/** Adding or removing a connection can change which one a repository belongs to. */
function catchUp(tx: Queryable): Promise<void> {
  const matters = or(isNotNull(publications.address), gt(publications.wantedAt, inSeconds(-CATCH_UP_SECONDS)));
  return queueAgain(tx, and(isUnpublished, matters));
}

export async function listForges(context: Context): Promise<ForgeJson[]> {
  const { db } = context.runtime;
  await authorize(context, act("view"));
  return Promise.all((await allForges(db)).map((forge) => shown(db, forge)));
}

/** It does not ask the forge, so that set-up works while that is down. */
export function connectForge(context: Context, { kind, url, token }: NewForge): Promise<ForgeJson> {
  return perform(context, act("connect"), () =>
    context.runtime.db.transaction(async (tx) => {
      const row = { id: randomId(), kind, url: normalUrl(url), sealedToken: sealed(context, token) };
      const [forge] = await tx.insert(forges).values(row).onConflictDoNothing().returning();
      if (!forge)
        throw new ServiceError("conflict", `${row.url} is connected already. Replace its token, or remove it first.`);
      await catchUp(tx);
      return audited(tx, context, auditOf("connect", "connected the forge {subject}", forge), await shown(tx, forge));
    }),
  );
}

export function replaceForgeToken(context: Context, id: string, token: string): Promise<ForgeJson> {
  return perform(context, act("change"), () =>
    context.runtime.db.transaction(async (tx) => {
      // Rate limits are counted by account.
      const changes = { sealedToken: sealed(context, token), pausedUntil: null };
      const forge = found(await tx.update(forges).set(changes).where(eq(forges.id, id)).returning());
      await queueAgain(tx, failingOn(id));
      const event = auditOf("change", "replaced the token of the forge {subject}", forge);
      return audited(tx, context, event, await shown(tx, forge));
    }),
  );
}

/** What was posted is remembered, so that connecting it again makes no second comment. */
export function removeForge(context: Context, id: string): Promise<void> {
  return perform(context, act("remove"), () =>
    context.runtime.db.transaction(async (tx) => {
      const forge = found(await tx.delete(forges).where(eq(forges.id, id)).returning());
      await catchUp(tx);
      return audited(tx, context, auditOf("remove", "removed the forge {subject}", forge));
    }),
  );
}

/** Writes nothing to the forge. If it passes, whatever has failed is tried again at once. */
export function testForge(context: Context, id: string): Promise<ForgeTestJson> {
  const { runtime } = context;
  return perform<ForgeTestJson>(context, act("test"), async () => {
    const forge = found(await runtime.db.select().from(forges).where(eq(forges.id, id)));
    const begun = await auditedAlone(context, auditOf("test", "tested the forge {subject}", forge));
    try {
      const account = await accountOf(runtime, forge);
      await queueAgain(runtime.db, failingOn(id));
      const message = `${new URL(forge.url).host} accepts the token${account ? ` of ${account}` : ""}.`;
      return withResult(begun, { ok: true, account, message });
    } catch (error) {
      if (!isForgeError(error)) throw error;
      return withResult(begun, { ok: false, account: null, message: error.message });
    }
  });
}
