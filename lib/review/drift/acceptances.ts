import { and, eq } from "drizzle-orm";
import type * as z from "zod";
import { audited } from "@/lib/access/acts/audited";
import { type Act, perform } from "@/lib/access/acts/authorize";
import { recordAudit } from "@/lib/access/audit/record";
import { pathLabel } from "@/lib/core/diff/cursor";
import { objectKey } from "@/lib/core/diff/model";
import { DAY_MS } from "@/lib/core/time/units";
import { ServiceError } from "@/lib/platform/process/errors";
import { type Context, systemContext } from "@/lib/platform/runtime/context";
import { getApp } from "@/lib/state/apps/service";
import type { App } from "@/lib/state/apps/tables";
import { storeTyped } from "@/lib/state/masking/typed-text";
import type { newAcceptance } from "./json";
import { driftPath } from "./links";
import { type DriftedAttribute, LONGEST_ACCEPTANCE_DAYS } from "./model";
import { settle } from "./settle";
import { type Check, loadCheck, lockCheck } from "./store";
import { driftAcceptances } from "./tables";

/** Letting a change by hand stay weighs as much as approving a plan that makes it. */
function act(app: App, verb: string, attempt: string): Act & { app: App } {
  return { permission: "review", action: `drift.${verb}`, attempt, app };
}

function endOf(until: string): Date {
  const end = new Date(until.includes("T") ? until : `${until}T23:59:59.999Z`);
  if (end.getTime() <= Date.now())
    throw new ServiceError("invalid", "until: this is in the past. Choose a later date.");
  if (end.getTime() > Date.now() + (LONGEST_ACCEPTANCE_DAYS + 1) * DAY_MS)
    throw new ServiceError("invalid", "until: drift can be accepted for a year at most. Choose an earlier date.");
  return end;
}

function attributeIn(check: Check | undefined, id: string): DriftedAttribute {
  const found = check?.attributes.find((attribute) => attribute.id === id);
  if (found) return found;
  throw new ServiceError(
    "conflict",
    "A later check found another value there, or no drift. Look at the app's drift again.",
  );
}

function nameOf(attribute: DriftedAttribute): string {
  return attribute.path.length > 0
    ? `${objectKey(attribute)} › ${pathLabel(attribute.path)}`
    : `${objectKey(attribute)} (deleted)`;
}

/** Accepting it again replaces the reason and the date. */
export async function acceptDrift(
  context: Context,
  appId: string,
  input: z.infer<typeof newAcceptance>,
): Promise<void> {
  const { runtime, actor } = context;
  const app = await getApp(context, appId);
  const accepting = act(app, "accept", "accept drift in {app}");
  await perform(context, accepting, async () => {
    const until = endOf(input.until);
    const subject = nameOf(attributeIn(await loadCheck(runtime.db, app.id), input.attribute));
    return storeTyped(runtime, app.id, { subject, details: { reason: input.reason } }, async (tx, texts) => {
      const check = await lockCheck(tx, app.id);
      const { id: attributeId, severity } = attributeIn(check, input.attribute);
      const terms = { reason: texts.details.reason, until, acceptedBy: actor.name, acceptedAt: new Date() };
      await tx
        .insert(driftAcceptances)
        .values({ appId: app.id, attributeId, ...terms })
        .onConflictDoUpdate({ target: [driftAcceptances.appId, driftAcceptances.attributeId], set: terms });
      const { events } = await settle(tx, runtime, app, check);
      if (events.length > 0) await recordAudit(tx, systemContext(runtime), events);
      return audited(tx, context, {
        ...{ action: accepting.action, phrase: "accepted the drift of {subject} in {app}", app, texts },
        subject: { label: "an attribute", href: driftPath(app.id) },
        details: { until: until.toISOString(), severity },
      });
    });
  });
}

export async function withdrawAcceptance(context: Context, appId: string, attributeId: string): Promise<void> {
  const { runtime } = context;
  const app = await getApp(context, appId);
  const withdrawing = act(app, "withdraw", "withdraw an acceptance of drift in {app}");
  const missing = new ServiceError("not-found", "This drift is not accepted. The acceptance may have ended already.");
  await perform(context, withdrawing, async () => {
    const attribute = (await loadCheck(runtime.db, app.id))?.attributes.find(({ id }) => id === attributeId);
    if (!attribute) throw missing;
    return storeTyped(runtime, app.id, { subject: nameOf(attribute) }, async (tx, texts) => {
      const check = await lockCheck(tx, app.id);
      const own = and(eq(driftAcceptances.appId, app.id), eq(driftAcceptances.attributeId, attributeId));
      if ((await tx.delete(driftAcceptances).where(own).returning()).length === 0) throw missing;
      const { events } = await settle(tx, runtime, app, check);
      if (events.length > 0) await recordAudit(tx, systemContext(runtime), events);
      return audited(tx, context, {
        ...{
          action: withdrawing.action,
          phrase: "withdrew the acceptance of the drift of {subject} in {app}",
          app,
          texts,
        },
        subject: { label: "an attribute", href: driftPath(app.id) },
      });
    });
  });
}
