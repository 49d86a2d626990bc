import { blameJson, blameSchema, resourceQuery } from "@/lib/insight/blame/json";
import { blameOf, openBiography } from "@/lib/insight/blame/service";
import { pageOf, slicePage } from "@/lib/platform/http/paging";
import { route } from "@/lib/server/routes/route";

export const GET = route(
  { summary: "List the version that last set each attribute", query: resourceQuery, response: pageOf(blameSchema) },
  async ({ context, param, query }) => {
    const biography = await openBiography(context, param("appId"), query.resource, query.version);
    const { items, next } = slicePage(await blameOf(context.runtime, biography), query);
    return { items: items.map(blameJson), next };
  },
);
