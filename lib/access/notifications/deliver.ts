/** Sends what is queued. Each delivery is claimed in the database first, so replicas never send the same one together. */

import { and, asc, eq, inArray, lt, lte, ne, sql } from "drizzle-orm";
import { HOUR_MS } from "@/lib/core/time/units";
import { inSeconds } from "@/lib/platform/db/columns";
import { whyUnreached } from "@/lib/platform/http/proxy-rules";
import { describeError } from "@/lib/platform/process/errors";
import { unseal } from "@/lib/platform/runtime/keys";
import { type Runtime, shared } from "@/lib/platform/runtime/runtime";
import type { Job } from "@/lib/platform/runtime/scheduler";
import { messageOf } from "./message";
import { type Delivery, deliveries, type Webhook, webhooks } from "./tables";

declare module "@/lib/platform/runtime/runtime" {
  interface Memory {
    drainingWebhooks: Set<string>;
  }
}

const TIMEOUT_MS = 10_000;
const CLAIM_SECONDS = 60;
/** The wait after each failed attempt: about a day in all. */
export const RETRY_SECONDS = [2, 10, 60, 300, 1800, 7200, 21_600, 54_000];
const KEPT_DAYS = 30;

export interface Attempt {
  delivered: boolean;
  /** Holds neither the address nor anything that the receiver said. */
  result: string;
  retryAfterSeconds?: number;
}

export async function send(
  runtime: Runtime,
  webhook: Webhook,
  delivery: Pick<Delivery, "id" | "notice" | "createdAt">,
): Promise<Attempt> {
  const [url, secret] = [webhook.sealedUrl, webhook.sealedSecret].map((sealed) =>
    unseal(sealed, runtime.hashKey)?.toString(),
  );
  if (!url || !secret) return { delivered: false, result: "Its address cannot be decrypted. Add the webhook again." };
  try {
    const response = await fetch(url, {
      method: "POST",
      ...messageOf(delivery, { format: webhook.format, secret, publicUrl: runtime.settings.url }),
      redirect: "manual",
      signal: AbortSignal.timeout(TIMEOUT_MS),
    });
    await response.body?.cancel();
    const { ok, status, headers } = response;
    const result = status >= 300 && status < 400 ? `HTTP ${status}: redirects are not followed` : `HTTP ${status}`;
    return { delivered: ok, result, retryAfterSeconds: Math.min(Number(headers.get("retry-after")) || 0, 3600) };
  } catch (error) {
    const { name } = error as Error;
    const result =
      name === "TimeoutError"
        ? `No answer in ${TIMEOUT_MS / 1000} seconds`
        : `Not reached (${whyUnreached(error, url)})`;
    return { delivered: false, result };
  }
}

const isDue = and(eq(deliveries.state, "queued"), lte(deliveries.dueAt, sql`now()`));

async function claimNext({ db }: Runtime, webhookId: string): Promise<Delivery | undefined> {
  const oldest = db
    .select({ id: deliveries.id })
    .from(deliveries)
    .where(and(isDue, eq(deliveries.webhookId, webhookId)))
    .orderBy(asc(deliveries.seq))
    .limit(1)
    .for("update", { skipLocked: true });
  const [claimed] = await db
    .update(deliveries)
    .set({ dueAt: inSeconds(CLAIM_SECONDS), claimed: true, attempts: sql`${deliveries.attempts} + 1` })
    .where(eq(deliveries.id, sql`${oldest}`))
    .returning();
  return claimed;
}

async function drain(runtime: Runtime, webhookId: string): Promise<void> {
  while (!runtime.stopping.aborted) {
    // Read each time, since an admin may pause or change it while a backlog drains.
    const [webhook] = await runtime.db.select().from(webhooks).where(eq(webhooks.id, webhookId));
    const delivery = webhook?.enabled ? await claimNext(runtime, webhookId) : undefined;
    if (!webhook || !delivery) return;
    const { delivered, result, retryAfterSeconds = 0 } = await send(runtime, webhook, delivery);
    const wait = RETRY_SECONDS[delivery.attempts - delivery.retries - 1];
    const state = delivered ? "delivered" : wait === undefined ? "failed" : "queued";
    await runtime.db
      .update(deliveries)
      .set({ state, result, claimed: false, dueAt: inSeconds(Math.max(wait ?? 0, retryAfterSeconds)) })
      .where(eq(deliveries.id, delivery.id));
  }
}

/** Each webhook drains by itself, so a receiver that hangs delays no other. */
async function startDraining(runtime: Runtime): Promise<void> {
  const { db, log, stopping } = runtime;
  const draining = shared(runtime, "drainingWebhooks", () => new Set<string>());
  const waiting = db.select({ id: deliveries.webhookId }).from(deliveries).where(isDue);
  const due = await db
    .select({ id: webhooks.id })
    .from(webhooks)
    .where(and(eq(webhooks.enabled, true), inArray(webhooks.id, waiting)));
  for (const { id } of due.filter((webhook) => !draining.has(webhook.id))) {
    draining.add(id);
    void drain(runtime, id)
      .catch((error: unknown) => stopping.aborted || log.error({ webhook: id }, describeError(error)))
      .finally(() => draining.delete(id));
  }
}

async function forgetOld({ db }: Runtime): Promise<void> {
  const old = lt(deliveries.createdAt, sql`now() - make_interval(days => ${KEPT_DAYS})`);
  await db.delete(deliveries).where(and(old, ne(deliveries.state, "queued")));
}

export const deliveryJobs: Job[] = [
  // Another job may raise an alert on a quiet server.
  { name: "notifications", everyMs: 1000, restsUpToMs: 5000, run: startDraining },
  { name: "old notifications", everyMs: HOUR_MS, run: forgetOld },
];
