import { route } from "@/lib/http/route";
import { deliveryJson, testWebhook } from "@/lib/notifications/webhooks";

export const POST = route({ summary: "Send a webhook a test", response: deliveryJson }, ({ context, param }) =>
  testWebhook(context, param("webhookId")),
);
