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

/** Queues in the act's own transaction, so that nothing is announced that did not happen, and nothing is lost. */
export async function notify(tx: Transaction, { app, ...rest }: Notification): Promise<void> {
  // The lock keeps a webhook that is being deleted from failing the act.
  const enabled = await tx.select().from(webhooks).where(eq(webhooks.enabled, true)).for("key share");
  const wanting = enabled.filter(
    ({ events, appPattern }) => events.includes(rest.event) && matchesApp(appPattern, app),
  );
  if (wanting.length === 0) return;
  const notice = { ...rest, app: { id: app.id, key: app.key, name: app.name } };
  await tx.insert(deliveries).values(wanting.map(({ id }) => ({ id: randomId(), webhookId: id, notice })));
}
