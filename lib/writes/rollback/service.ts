import { randomUUID } from "node:crypto";
import { and, desc, eq, or, sql } from "drizzle-orm";
import * as z from "zod";
import { type Audited, audited, nothingDone } from "@/lib/access/acts/audited";
import { type Act, authorizeList, perform } from "@/lib/access/acts/authorize";
import { notify } from "@/lib/access/notifications/queue";
import { appLabel } from "@/lib/core/terraform/workspace";
import { among, storable } from "@/lib/platform/db/columns";
import { ServiceError } from "@/lib/platform/process/errors";
import type { Context } from "@/lib/platform/runtime/context";
import { randomId } from "@/lib/platform/runtime/ids";
import type { Runtime } from "@/lib/platform/runtime/runtime";
import { ruleFor } from "@/lib/review/plans/rules";
import { idsOfAppsNamed } from "@/lib/state/apps/named";
import { getApp, visibleApps } from "@/lib/state/apps/service";
import { type App, apps } from "@/lib/state/apps/tables";
import { versionLabel } from "@/lib/state/apps/version-words";
import { maskedNow, storeTyped } from "@/lib/state/masking/typed-text";
import { assertAllowed, checkRollback, refusal, wantedBy } from "./check";
import { assertUnlocked } from "./locking";
import { deed, requestPath, risks } from "./model";
import { keptForm, readAddresses } from "./picks";
import { eventOf, reload, type Stage } from "./record";
import { whyNotConfirm } from "./second-operator";
import { leaseOf, settleAbandoned } from "./settle";
import { type Rollback, rollbacks } from "./tables";
import { carryOut, outcomeUnknown } from "./write";

export const rollbackRequest = z.object({
  to: z.string().min(1).describe("The version to restore."),
  expectedHead: z.string().nullable().describe("The head that was previewed. For a deleted state, null also works."),
  reason: z.string().trim().min(1, "say why").max(2000).transform(storable),
  addresses: z
    .array(z.string())
    .optional()
    .describe("Restores only these resources, instances or modules. Without it the whole state goes back."),
  // The preview's name for it would otherwise be dropped as unknown, and the whole state rolled back.
  address: z.never("send a list named addresses").optional().describe("Refused. Send `addresses`."),
  confirmUnreadableHead: z.boolean().optional().describe("Needed when the head cannot be read."),
  confirmDifferentLineage: z.boolean().optional().describe("Needed when the head has another lineage."),
});

export type RollbackRequest = z.infer<typeof rollbackRequest>;

const LONGEST_KEY = 255;

function sameSelection(a: readonly string[] | null, b: readonly string[] | null): boolean {
  return JSON.stringify(a) === JSON.stringify(b);
}

function act(app: App, action: string, attempt: string): Act {
  return { permission: "rollback", action: `rollback.${action}`, attempt, app };
}

/** Rollbacks of one app take turns, each after settling whatever an earlier one left. */
function inTurn(runtime: Runtime, app: App, work: () => Promise<Audited<Rollback>>): Promise<Audited<Rollback>> {
  return runtime.leases.inTurn(leaseOf(app.id), async () => {
    const unknown = (await settleAbandoned(runtime, app.id)).find(({ status }) => status === "running");
    if (unknown) throw outcomeUnknown(unknown);
    return work();
  });
}

/** A try that wrote nothing gives its key up, so that the same request can be sent again. */
async function findRepeated(
  { runtime, actor }: Context,
  app: App,
  input: RollbackRequest,
  key: string,
): Promise<Rollback | undefined> {
  const { db } = runtime;
  const same = and(eq(rollbacks.appId, app.id), eq(rollbacks.requesterId, actor.id), eq(rollbacks.idempotencyKey, key));
  await db
    .update(rollbacks)
    .set({ idempotencyKey: null })
    .where(and(same, eq(rollbacks.status, "failed")));
  const [earlier] = await db.select().from(rollbacks).where(same);
  if (!earlier) return undefined;
  const sameHead = input.expectedHead === null || input.expectedHead === earlier.expectedHead;
  // Both, since a secret may have been learned and not yet scrubbed.
  const [was, now] = await maskedNow(runtime, app.id, [earlier.reason, input.reason]);
  const selection = input.addresses ? keptForm(input.addresses, runtime.hasher) : null;
  if (earlier.toVersionId !== input.to || !sameSelection(earlier.selection, selection) || !sameHead || was !== now)
    throw refusal("idempotency-mismatch", "This Idempotency-Key was used for a different rollback. Use a new one.");
  if (earlier.status === "cancelled")
    throw refusal("cancelled", "This request was cancelled. Use a new key to ask again.");
  return earlier;
}

/** What people wrote, which is masked as it is stored. */
interface Texts {
  reason: string;
  ticked: { address: string[] } | null;
}

function askSecondOperator(
  context: Context,
  values: Omit<typeof rollbacks.$inferInsert, keyof Texts>,
  given: Texts,
): Promise<Audited<Rollback>> {
  return storeTyped(context.runtime, values.appId, given, async (tx, texts) => {
    const same = and(
      eq(rollbacks.appId, values.appId),
      eq(rollbacks.status, "awaiting"),
      eq(rollbacks.toVersionId, values.toVersionId),
      sql`${rollbacks.expectedHead} is not distinct from ${values.expectedHead}`,
    );
    const waiting = await tx.select({ selection: rollbacks.selection }).from(rollbacks).where(same);
    if (waiting.some(({ selection }) => sameSelection(selection, values.selection ?? null)))
      throw refusal(
        "already-requested",
        "This rollback is waiting for a second operator already. History links to it.",
      );
    await tx.insert(rollbacks).values({ ...values, ...texts });
    const rollback = await reload(tx, values);
    const text = `${context.actor.name} needs a second operator to ${deed(rollback, "base", appLabel(rollback.app))}.`;
    await notify(tx, { event: "rollback", app: rollback.app, text, path: requestPath(rollback) });
    return audited(tx, context, eventOf(rollback, "request"), rollback);
  });
}

/** Gives a rollback that is `done`, or `awaiting` a second operator. Anything else is thrown. */
export async function rollBack(
  context: Context,
  appId: string,
  request: RollbackRequest,
  idempotencyKey?: string,
): Promise<Rollback> {
  const { runtime, actor, origin } = context;
  const app = await getApp(context, appId);
  if (idempotencyKey && idempotencyKey.length > LONGEST_KEY)
    throw new ServiceError("invalid", `Idempotency-Key: use at most ${LONGEST_KEY} characters.`);
  const attempt = request.addresses ? "restore resources in {app}" : "roll back {app}";
  return perform(context, act(app, "start", attempt), () =>
    inTurn(runtime, app, async () => {
      const input = { ...request, addresses: request.addresses && readAddresses(request.addresses) };
      const repeated = idempotencyKey && (await findRepeated(context, app, input, idempotencyKey));
      if (repeated) return nothingDone(repeated);
      // A look before locking, so that a hopeless request disturbs nobody's plan.
      const check = await checkRollback(runtime, app, input);
      const accepted = risks.filter((risk) => input[risk] && check.risks.includes(risk));
      const { secondOperator } = await ruleFor(runtime.db, app);
      if (!secondOperator && check.obstacle?.kind !== "invalid") await assertUnlocked(runtime, check);
      assertAllowed(check, { expectedHead: input.expectedHead, accepted });
      const values = {
        id: randomId(),
        appId: app.id,
        app: {
          id: app.id,
          sourceId: app.sourceId,
          key: app.key,
          name: app.name,
          workspace: app.workspace,
          qualifier: app.qualifier,
        },
        toVersionId: check.target.id,
        toLabel: versionLabel(check.target),
        expectedHead: check.head?.id ?? null,
        selection: check.part?.selection ?? null,
        restoredCount: check.part?.count ?? null,
        accepted,
        requesterId: actor.id,
        requester: { actor, origin },
        idempotencyKey: idempotencyKey || null,
        lockId: randomUUID(),
      };
      const given: Texts = { reason: input.reason, ticked: check.part ? { address: check.part.addresses } : null };
      if (secondOperator) return askSecondOperator(context, { ...values, status: "awaiting" }, given);
      await storeTyped(runtime, app.id, given, async (tx, texts) => {
        await tx.insert(rollbacks).values({ ...values, ...texts, status: "running", unsettled: true });
      });
      return carryOut(runtime, await reload(runtime.db, values), check);
    }),
  );
}

export async function getRollback(context: Context, id: string): Promise<{ rollback: Rollback; app: App }> {
  await authorizeList(context, "a rollback");
  const [found] = await context.runtime.db
    .select({ rollback: rollbacks, app: apps })
    .from(rollbacks)
    .innerJoin(apps, eq(apps.id, rollbacks.appId))
    .where(and(eq(rollbacks.id, id), visibleApps(context)));
  if (!found) throw new ServiceError("not-found", "There is no such rollback. GET /api/v1/rollbacks lists them.");
  return found;
}

/** `open` keeps those that are unsettled, or await a second operator and could still be confirmed. Newest first. */
export async function listRollbacks(
  context: Context,
  filter: { app?: string; open?: boolean; idempotencyKey?: string },
): Promise<Rollback[]> {
  await authorizeList(context, "the rollbacks");
  const confirmable = and(eq(rollbacks.status, "awaiting"), eq(rollbacks.expectedHead, apps.headId));
  const rows = await context.runtime.db
    .select({ rollback: rollbacks, qualifier: apps.qualifier })
    .from(rollbacks)
    .innerJoin(apps, eq(apps.id, rollbacks.appId))
    .where(
      and(
        visibleApps(context),
        filter.app === undefined ? undefined : among(rollbacks.appId, await idsOfAppsNamed(context, filter.app)),
        filter.idempotencyKey === undefined
          ? undefined
          : and(
              eq(rollbacks.requesterId, context.actor.id),
              eq(rollbacks.idempotencyKey, storable(filter.idempotencyKey)),
            ),
        filter.open ? or(confirmable, eq(rollbacks.unsettled, true)) : undefined,
      ),
    )
    .orderBy(desc(rollbacks.createdAt), rollbacks.id);
  return rows.map(({ rollback, qualifier }) => ({ ...rollback, app: { ...rollback.app, qualifier } }));
}

/** The rollbacks of an app that were written, by the content digest of the version that each wrote. */
export async function writtenRollbacks(context: Context, appId: string): Promise<Map<string | null, Rollback>> {
  const done = (await listRollbacks(context, { app: appId })).filter(({ status }) => status === "done");
  return new Map(done.map((rollback) => [rollback.contentDigest, rollback]));
}

function notAwaiting(): ServiceError {
  return refusal("not-awaiting", "This rollback is no longer waiting for a second operator. Look at its outcome.");
}

function answerRequest(
  context: Context,
  { id }: Rollback,
  answer: { set: Partial<Rollback>; stage: Stage },
): Promise<Audited<Rollback>> {
  return context.runtime.db.transaction(async (tx) => {
    const [rollback] = await tx
      .update(rollbacks)
      .set(answer.set)
      .where(and(eq(rollbacks.id, id), eq(rollbacks.status, "awaiting")))
      .returning();
    if (!rollback) throw notAwaiting();
    return audited(tx, context, eventOf(rollback, answer.stage), rollback);
  });
}

/** A held lock leaves the request waiting, so that it can be confirmed once the lock is gone. */
export async function confirmRollback(context: Context, id: string): Promise<Rollback> {
  const { runtime, actor, origin } = context;
  const { rollback, app } = await getRollback(context, id);
  return perform(context, act(app, "confirm", "confirm a rollback of {app}"), async () => {
    const objection = await whyNotConfirm(context, rollback);
    if (objection) throw new ServiceError("forbidden", objection, "second-operator");
    return inTurn(runtime, app, async () => {
      if ((await reload(runtime.db, rollback)).status !== "awaiting") throw notAwaiting();
      const check = await checkRollback(runtime, app, wantedBy(rollback));
      await assertUnlocked(runtime, check);
      assertAllowed(check, rollback);
      const running = await answerRequest(context, rollback, {
        set: { status: "running", unsettled: true, confirmer: { actor, origin } },
        stage: "confirm",
      });
      return carryOut(runtime, running.result, check);
    });
  });
}

/** Any operator of the app may, the requester included. */
export async function cancelRollback(context: Context, id: string): Promise<Rollback> {
  const { rollback, app } = await getRollback(context, id);
  return perform(context, act(app, "cancel", "cancel a rollback of {app}"), () =>
    answerRequest(context, rollback, {
      set: { status: "cancelled" },
      stage: "cancel",
    }),
  );
}
