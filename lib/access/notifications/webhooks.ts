import { randomBytes } from "node:crypto";
import { asc, desc, eq } from "drizzle-orm";
import * as z from "zod";
import { audited } from "@/lib/access/acts/audited";
import { type Act, authorize, perform } from "@/lib/access/acts/authorize";
import type { AuditEvent } from "@/lib/access/audit/record";
import { appPattern } from "@/lib/access/auth/schemas";
import type { Queryable } from "@/lib/platform/db/database";
import { expectedField, requireUnchanged } from "@/lib/platform/http/edit";
import { ServiceError } from "@/lib/platform/process/errors";
import type { Context } from "@/lib/platform/runtime/context";
import { derivedId, randomId } from "@/lib/platform/runtime/ids";
import { seal } from "@/lib/platform/runtime/keys";
import { send } from "./deliver";
import { notificationEvents, webhookFormats } from "./events";
import { type Delivery, deliveries, type Webhook, webhooks } from "./tables";

const SETTINGS_PATH = "/settings/webhooks";
const RECENT_DELIVERIES = 20;

function hasNoPassword(text: string): boolean {
  if (!URL.canParse(text)) return true;
  const { username, password } = new URL(text);
  return !username && !password;
}

const fields = z.object({
  name: z.string().trim().min(1).max(100),
  url: z
    .url({ protocol: /^https?$/, error: "must be an http or https address" })
    .max(2000)
    .refine(hasNoPassword, "must not hold a user name or password; check the signature instead"),
  format: z.enum(webhookFormats),
  events: z.array(z.enum(notificationEvents)).min(1, "choose at least one").max(50),
  appPattern,
  enabled: z.boolean(),
  secret: z.string().min(16).max(200).describe("Signs each delivery. Generated if left out."),
});

export const webhookJson = fields.omit({ url: true, secret: true }).extend({
  id: z.string(),
  host: z.string(),
  urlStamp: z.string().describe("Changes when the address does."),
  secretStamp: z.string().describe("Changes when the secret does."),
});
export type WebhookJson = z.infer<typeof webhookJson>;

export const webhookChanges = fields.partial().extend({
  newSecret: z.boolean().optional().describe("Replaces the secret with a generated one."),
  ...expectedField(webhookJson.shape),
});
export const newWebhook = fields.partial().extend({ url: fields.shape.url });

export const changedWebhookJson = webhookJson.extend({
  secret: z.string().optional().describe("Only if one was generated. It is not given out again."),
});

export const deliveryJson = z.object({
  id: z.string(),
  event: z.enum([...notificationEvents, "test"]),
  text: z.string(),
  state: z.enum(["queued", "delivered", "failed"]),
  attempts: z.int(),
  result: z.string().nullable(),
  at: z.iso.datetime(),
  sending: z.boolean().describe("An attempt is under way."),
  nextAttemptAt: z.iso.datetime().nullable(),
});
export type DeliveryJson = z.infer<typeof deliveryJson>;

function shown({ id, name, host, format, events, appPattern, enabled, sealedUrl, sealedSecret }: Webhook): WebhookJson {
  const stamps = { urlStamp: derivedId(sealedUrl), secretStamp: derivedId(sealedSecret) };
  return { id, name, host, format, events, appPattern, enabled, ...stamps };
}

export function shownDelivery({
  id,
  notice,
  state,
  attempts,
  result,
  claimed,
  createdAt,
  dueAt,
}: Delivery): DeliveryJson {
  // The claim of a replica that died runs out.
  const sending = claimed && dueAt.getTime() > Date.now();
  const nextAttemptAt = state === "queued" && !sending ? dueAt.toISOString() : null;
  return {
    id,
    event: notice.event,
    text: notice.text,
    state,
    attempts,
    result,
    at: createdAt.toISOString(),
    sending,
    nextAttemptAt,
  };
}

export function act(verb: string): Act {
  return { permission: "admin", action: `webhook.${verb}`, attempt: `${verb} a webhook` };
}

export function auditOf(verb: string, past: string, webhook: Webhook): AuditEvent {
  const { name, host, format, events, appPattern, enabled } = webhook;
  return {
    action: `webhook.${verb}`,
    phrase: `${past} the webhook {subject}`,
    subject: { label: name, href: SETTINGS_PATH },
    details: { host, format, events: events.join(", "), appPattern, enabled },
  };
}

function found<T>([row]: T[]): T {
  if (row) return row;
  throw new ServiceError("not-found", "There is no such webhook. GET /api/v1/webhooks lists them.");
}

export async function findWebhook(db: Queryable, id: string): Promise<Webhook> {
  return found(await db.select().from(webhooks).where(eq(webhooks.id, id)));
}

function sealed({ runtime }: Context, text: string): string {
  return seal(Buffer.from(text), runtime.hashKey);
}

function generatedSecret(): string {
  return `whsec_${randomBytes(24).toString("base64url")}`;
}

export async function listWebhooks(context: Context): Promise<WebhookJson[]> {
  await authorize(context, act("view"));
  return (await context.runtime.db.select().from(webhooks).orderBy(asc(webhooks.createdAt))).map(shown);
}

/** The only time that this secret is given out. */
export function createWebhook(
  context: Context,
  input: z.infer<typeof newWebhook>,
): Promise<WebhookJson & { secret: string }> {
  return perform(context, act("create"), () =>
    context.runtime.db.transaction(async (tx) => {
      const { host } = new URL(input.url);
      const { url, name = host, format = "json", events = notificationEvents, appPattern = "*", enabled } = input;
      const secret = input.secret ?? generatedSecret();
      const row = { id: randomId(), name, host, format, events: [...new Set(events)], appPattern, enabled };
      const secrets = { sealedUrl: sealed(context, url), sealedSecret: sealed(context, secret) };
      const webhook = found(
        await tx
          .insert(webhooks)
          .values({ ...row, ...secrets })
          .returning(),
      );
      return audited(tx, context, auditOf("create", "added", webhook), { ...shown(webhook), secret });
    }),
  );
}

/** Slack checks no signature, so its secret was never shown: a change to signed JSON makes one that is. */
export function changeWebhook(
  context: Context,
  id: string,
  input: z.infer<typeof webhookChanges>,
): Promise<z.infer<typeof changedWebhookJson>> {
  const { url, secret: given, newSecret, events, expected: _expected, ...rest } = input;
  return perform(context, act("change"), () =>
    context.runtime.db.transaction(async (tx) => {
      const before = found(await tx.select().from(webhooks).where(eq(webhooks.id, id)).for("no key update"));
      requireUnchanged("This webhook", shown(before), input);
      const becomesSigned = before.format === "slack" && rest.format === "json";
      const generated = !given && (newSecret || becomesSigned) ? generatedSecret() : undefined;
      const secret = given ?? generated;
      const changes = {
        ...rest,
        id,
        ...(events && { events: [...new Set(events)] }),
        ...(url && { host: new URL(url).host, sealedUrl: sealed(context, url) }),
        ...(secret && { sealedSecret: sealed(context, secret) }),
      };
      const webhook = found(await tx.update(webhooks).set(changes).where(eq(webhooks.id, id)).returning());
      const onlySecret = secret && !url && !events && Object.keys(rest).length === 0;
      const event = auditOf("change", onlySecret ? "rotated the secret of" : "changed", webhook);
      const details = { ...event.details, newAddress: url ? true : undefined, newSecret: secret ? true : undefined };
      return audited(tx, context, { ...event, details }, { ...shown(webhook), secret: generated });
    }),
  );
}

export function deleteWebhook(context: Context, id: string): Promise<void> {
  return perform(context, act("delete"), () =>
    context.runtime.db.transaction(async (tx) => {
      const webhook = found(await tx.delete(webhooks).where(eq(webhooks.id, id)).returning());
      return audited(tx, context, auditOf("delete", "deleted", webhook));
    }),
  );
}

/** Sends at once, and only once, so that the admin sees the answer. */
export function testWebhook(context: Context, id: string): Promise<DeliveryJson> {
  const { runtime } = context;
  return perform(context, act("test"), async () => {
    const webhook = await findWebhook(runtime.db, id);
    const notice = { event: "test", app: null, text: "This is a test from Statehouse.", path: SETTINGS_PATH } as const;
    const begun = await runtime.db.transaction(async (tx) => {
      const row = { id: randomId(), webhookId: id, notice, state: "failed", attempts: 1 } as const;
      const delivery = found(await tx.insert(deliveries).values(row).returning());
      return audited(tx, context, auditOf("test", "began to test", webhook), delivery);
    });
    const intent = begun.result;
    const { delivered, result } = await send(runtime, webhook, intent);
    const outcome = { state: delivered ? "delivered" : "failed", result } as const;
    const event = auditOf("test", delivered ? "delivered a test to" : "could not deliver a test to", webhook);
    const ended = { ...event, outcome: delivered ? "ok" : "failed", details: { host: webhook.host, result } } as const;
    return runtime.db.transaction(async (tx) => {
      await tx.update(deliveries).set(outcome).where(eq(deliveries.id, intent.id));
      return audited(tx, context, ended, shownDelivery({ ...intent, ...outcome }));
    });
  });
}

export async function recentDeliveries(context: Context, id: string): Promise<DeliveryJson[]> {
  const { db } = context.runtime;
  await authorize(context, act("view"));
  await findWebhook(db, id);
  const rows = await db
    .select()
    .from(deliveries)
    .where(eq(deliveries.webhookId, id))
    .orderBy(desc(deliveries.seq))
    .limit(RECENT_DELIVERIES);
  return rows.map(shownDelivery);
}
