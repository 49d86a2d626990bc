import { deliveryJson, testWebhook } from "@/lib/access/notifications/webhooks";
import { route } from "@/lib/server/routes/route";

export const POST = route({ summary: "Send a webhook a test", response: deliveryJson }, ({ context, param }) =>
  testWebhook(context, param("webhookId")),
);
