/** Puts a refused write into the state, so that nobody has to download its secrets and push them. */
import type * as z from "zod";
import { type Audited, auditedAlone, withResult } from "@/lib/access/acts/audited";
import { perform } from "@/lib/access/acts/authorize";
import { firstInWords } from "@/lib/core/text/words";
import { ServiceError } from "@/lib/platform/process/errors";
import type { Context } from "@/lib/platform/runtime/context";
import { sourceOf } from "@/lib/platform/runtime/runtime";
import { newLock } from "@/lib/platform/storage/port/lock-info";
import { isStorageError, type StoredObject } from "@/lib/platform/storage/port/storage";
import { ruleFor } from "@/lib/review/plans/rules";
import { type AppAtKey, appAt } from "@/lib/state/apps/naming";
import { withinMemory } from "@/lib/state/sync/memory-budget";
import { appOf, getRefusedWrite, HANDLE_REFUSALS, markDealtWith, subjectOf } from "@/lib/writes/backend/refused";
import { afterTheFact, describeLock, inTurn, putState, recordOutcome, showAtOnce } from "@/lib/writes/backend/store";
import type { RefusedWrite } from "@/lib/writes/backend/tables";
import { compareWith, filesOf, headMoved } from "./compare";
import { forgottenBy, type Outlook, type recoveryRequest, type Sides } from "./model";
import { recoveryTasks } from "./tasks";

const ACTION = "backend.recover";

type Request = z.infer<typeof recoveryRequest>;

export interface Recovered {
  serial: number;
  /** It still holds objects that the state does not, so it stays on the list. */
  leftOver: boolean;
}

function refuse(code: string, message: string): never {
  throw new ServiceError("conflict", message, code);
}

async function check({ runtime }: Context, app: AppAtKey, outlook: Outlook, request: Request): Promise<Sides> {
  const { head, sides, ways, verdict } = outlook;
  if (request.expectedHead !== (head?.stamp ?? null)) throw headMoved();
  if (!sides || !ways.includes(request.way)) {
    const why =
      outlook.problem ?? (verdict === "diverged" ? sides?.whyNotAdd : null) ?? "Its page says what to do instead.";
    refuse("no-such-way", `This write cannot be recovered that way. ${why}`);
  }
  if (request.way === "add") return sides;
  if (verdict === "diverged" && (await ruleFor(runtime.db, app)).secondOperator)
    refuse("second-operator", "This app's rule lets no single operator undo another write. Add its resources instead.");
  if (forgottenBy(sides) > 0 && !request.forget) {
    const named = firstInWords(
      [...sides.onlyCurrent.addresses, ...sides.contested.addresses].slice(0, 5),
      forgottenBy(sides),
    );
    refuse(
      "confirmation-needed",
      `Terraform would lose track of what is now at ${named}. Send forget: true to accept that.`,
    );
  }
  return sides;
}

interface Prepared {
  head: StoredObject | null;
  bytes: Uint8Array;
  serial: number;
}

async function store(
  context: Context,
  app: AppAtKey,
  write: RefusedWrite,
  made: Prepared,
  request: Request,
): Promise<Audited<void>> {
  const { head, bytes, serial } = made;
  const { way, reason } = request;
  // The same each time, so that a second attempt takes over the lock of one that was interrupted.
  const info = "A refused write is being recovered. If this lock stays, recover it again or release the lock.";
  const taken = await app.source.locks.take(
    app.key,
    newLock({ id: `recover-${write.id}`, operation: "recovery", info, who: context.actor.name }),
  );
  if ("holder" in taken)
    refuse(
      "locked",
      `The state is locked by ${await describeLock(context.runtime, app, taken.holder)}. Let that run end, and compare them again.`,
    );
  const { lock } = taken;
  const event = { app, subject: subjectOf(write.id), details: { way, serial } };
  try {
    await auditedAlone(context, { ...event, action: `${ACTION}-start`, phrase: "began to recover {subject} to {app}" });
    await putState(context, app, bytes, {
      writer: lock,
      head,
      kind: "backend",
      reason: `Recovered a refused write: ${reason}`,
    });
    await lock.finish(bytes);
  } catch (error) {
    await recordOutcome(context, {
      ...event,
      action: ACTION,
      outcome: "failed",
      phrase: "failed to recover {subject} to {app}",
    });
    throw isStorageError(error, "precondition-failed") ? headMoved() : error;
  } finally {
    await afterTheFact(context.runtime, () => lock.release());
  }
  const phrase =
    way === "add" ? "added the resources of {subject} to the state of {app}" : "stored {subject} as the state of {app}";
  return recordOutcome(context, { ...event, action: ACTION, phrase }, { details: { reason } });
}

/** The state that it replaces stays in History. The write is then judged like any other that came through the backend. */
export async function recoverRefusedWrite(context: Context, id: string, request: Request): Promise<Recovered> {
  const { runtime } = context;
  const act = { action: ACTION, attempt: "recover a refused write" };
  const write = await getRefusedWrite(context, id, act.action, act.attempt);
  const app = appAt(sourceOf(runtime, write), write.key);
  const recovered = await perform(context, { ...act, permission: HANDLE_REFUSALS, app: appOf(write) }, () =>
    inTurn(runtime, app, async () => {
      if (!app.source.settings.writable)
        refuse("not-writable", `${app.source.id} is not writable. Add it to STATEHOUSE_WRITABLE.`);
      const head = await app.source.storage.get(app.key);
      const sides = await check(context, app, (await compareWith(runtime, write, head)).outlook, request);
      const made = await withinMemory(runtime, write.size + (head?.size ?? 0), async () =>
        runtime.workers.run(recoveryTasks.makeRecoveredState, {
          ...(await filesOf(runtime, write, head)),
          way: request.way,
        }),
      );
      if ("problem" in made) refuse("no-such-way", `This write cannot be recovered that way. ${made.problem}`);
      const done = await store(context, app, write, { head, ...made }, request);
      return withResult(done, { serial: made.serial, leftOver: request.way === "add" && sides.contested.count > 0 });
    }),
  );
  if (!recovered.leftOver) await afterTheFact(runtime, () => markDealtWith(runtime.db, id));
  await showAtOnce(runtime, app);
  return recovered;
}
