import { eq } from "drizzle-orm";
import { matchesApp } from "@/lib/core/permissions/access";
import type { Transaction } from "@/lib/platform/db/database";
import { randomId } from "@/lib/platform/runtime/ids";
import type { Notice, NotificationEvent } from "./events";
import { deliveries, webhooks } from "./tables";

export interface Notification extends Notice {
  event: NotificationEvent;
  app: NonNullable<Notice["app"]>;
}

/**
 * Queues in the act's own transaction, so that nothing is announced that did not happen, and nothing is lost. Each
 * webhook gets one message, about those of the items whose apps it covers.
 */
export async function notifyOfEach<Item extends Pick<Notification, "app">>(
  tx: Transaction,
  event: NotificationEvent,
  items: readonly Item[],
  compose: (covered: [Item, ...Item[]]) => Pick<Notice, "text" | "path" | "links" | "data">,
): Promise<void> {
  // The lock keeps a webhook that is being deleted from failing the act.
  const enabled = await tx.select().from(webhooks).where(eq(webhooks.enabled, true)).for("key share");
  const queued = enabled.flatMap(({ id: webhookId, events, appPattern }) => {
    const [first, ...others] = events.includes(event) ? items.filter(({ app }) => matchesApp(appPattern, app)) : [];
    if (!first) return [];
    const { id, key, name } = first.app;
    return { id: randomId(), webhookId, notice: { event, ...compose([first, ...others]), app: { id, key, name } } };
  });
  if (queued.length > 0) await tx.insert(deliveries).values(queued);
}

export function notify(tx: Transaction, { event, app, ...message }: Notification): Promise<void> {
  return notifyOfEach(tx, event, [{ app }], () => message);
}
