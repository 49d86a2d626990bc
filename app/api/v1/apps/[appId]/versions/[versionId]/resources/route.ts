import { resourceJson } from "@/lib/core/report/json";
import { resourceSchema } from "@/lib/core/report/schemas";
import { pageOf, pageQuery } from "@/lib/platform/http/paging";
import { route } from "@/lib/server/routes/route";
import { listResources } from "@/lib/state/browse/resources";

export const GET = route(
  { summary: "List a version's resources, masked", query: pageQuery, response: pageOf(resourceSchema) },
  async ({ context, param, query }) => {
    const { items, next } = await listResources(context, param("appId"), param("versionId"), query);
    return { items: items.map(resourceJson), next };
  },
);
