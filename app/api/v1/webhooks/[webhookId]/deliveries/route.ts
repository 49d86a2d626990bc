import { pageOf, pageQuery, slicePage } from "@/lib/http/paging";
import { route } from "@/lib/http/route";
import { deliveryJson, recentDeliveries } from "@/lib/notifications/webhooks";

export const GET = route(
  { summary: "List a webhook's recent deliveries", query: pageQuery, response: pageOf(deliveryJson) },
  async ({ context, param, query }) => slicePage(await recentDeliveries(context, param("webhookId")), query),
);
