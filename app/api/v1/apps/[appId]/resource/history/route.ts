import { historyItemJson, historyItemSchema, resourceQuery } from "@/lib/insight/blame/json";
import { historyOf, openBiography } from "@/lib/insight/blame/service";
import { pageOf } from "@/lib/platform/http/paging";
import { route } from "@/lib/server/routes/route";

export const GET = route(
  {
    summary: "List a resource's changes, through its moves",
    query: resourceQuery,
    response: pageOf(historyItemSchema),
  },
  async ({ context, param, query }) => {
    const biography = await openBiography(context, param("appId"), query.resource, query.version);
    const { items, next } = await historyOf(context.runtime, biography, query);
    return { items: items.map(historyItemJson), next };
  },
);
