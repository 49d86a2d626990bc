import { and, eq, sql } from "drizzle-orm";
import * as z from "zod";
import { audited, nothingDone } from "@/lib/access/acts/audited";
import { perform } from "@/lib/access/acts/authorize";
import { ServiceError } from "@/lib/platform/process/errors";
import type { Context } from "@/lib/platform/runtime/context";
import { deliveries } from "./tables";
import { act, auditOf, type DeliveryJson, findWebhook, shownDelivery } from "./webhooks";

export const retryRequest = z.object({
  attempts: z.coerce
    .number()
    .int()
    .min(0)
    .optional()
    .describe("As last read. After a further attempt, nothing is done."),
});

/**
 * Makes a delivery due now. The queue sends it, so only one replica does. One that is due already, or is being sent,
 * is left as it is.
 */
export async function retryDelivery(
  context: Context,
  webhookId: string,
  deliveryId: string,
  { attempts }: z.infer<typeof retryRequest> = {},
): Promise<DeliveryJson> {
  const { db, jobs } = context.runtime;
  const retried = await perform(context, { ...act("retry"), attempt: "retry a webhook's delivery" }, () =>
    db.transaction(async (tx) => {
      const webhook = await findWebhook(tx, webhookId);
      const isIt = and(eq(deliveries.id, deliveryId), eq(deliveries.webhookId, webhookId));
      const [found] = await tx
        .select({ delivery: deliveries, due: sql<boolean>`${deliveries.dueAt} <= clock_timestamp() + interval '1 ms'` })
        .from(deliveries)
        .where(isIt)
        .for("update");
      if (!found) throw new ServiceError("not-found", "This webhook has no such delivery. They are kept for 30 days.");
      const { delivery, due } = found;
      const underWay = delivery.state === "queued" && (due || delivery.claimed);
      if (underWay || delivery.state === "delivered" || (attempts ?? delivery.attempts) !== delivery.attempts)
        return nothingDone(shownDelivery(delivery));
      if (!webhook.enabled) throw new ServiceError("conflict", "This webhook is paused. Resume it first.", "paused");
      if (delivery.notice.event === "test")
        throw new ServiceError("conflict", "A test is sent only once. Send another.", "test");
      const [queued = delivery] = await tx
        .update(deliveries)
        .set({ state: "queued", dueAt: sql`now()`, retries: delivery.retries + 1 })
        .where(isIt)
        .returning();
      const details = { host: webhook.host, delivery: deliveryId, event: delivery.notice.event };
      const event = { ...auditOf("retry", "retried a delivery to", webhook), details };
      return audited(tx, context, event, shownDelivery(queued));
    }),
  );
  jobs.wake("notifications");
  return retried;
}
