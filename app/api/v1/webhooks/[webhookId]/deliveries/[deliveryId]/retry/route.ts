import { retryDelivery, retryRequest } from "@/lib/access/notifications/retry";
import { deliveryJson } from "@/lib/access/notifications/webhooks";
import { route } from "@/lib/server/routes/route";

export const POST = route(
  { summary: "Try a delivery again now", query: retryRequest, response: deliveryJson },
  ({ context, param, query }) => retryDelivery(context, param("webhookId"), param("deliveryId"), query),
);
