import { deliveryJson, recentDeliveries } from "@/lib/access/notifications/webhooks";
import { pageOf, pageQuery, slicePage } from "@/lib/platform/http/paging";
import { route } from "@/lib/server/routes/route";

export const GET = route(
  { summary: "List a webhook's recent deliveries", query: pageQuery, response: pageOf(deliveryJson) },
  async ({ context, param, query }) => slicePage(await recentDeliveries(context, param("webhookId")), query),
);
