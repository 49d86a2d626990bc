import { changedWebhookJson, changeWebhook, deleteWebhook, webhookChanges } from "@/lib/access/notifications/webhooks";
import { emptyAnswer } from "@/lib/server/routes/answer";
import { route } from "@/lib/server/routes/route";

export const PATCH = route(
  { summary: "Change a webhook", body: webhookChanges, response: changedWebhookJson },
  ({ context, param, body }) => changeWebhook(context, param("webhookId"), body),
);

export const DELETE = route({ summary: "Delete a webhook", response: emptyAnswer }, ({ context, param }) =>
  deleteWebhook(context, param("webhookId")),
);
