import { resourceJson } from "@/lib/diff/json";
import { pageQuery } from "@/lib/http/paging";
import { route } from "@/lib/http/route";
import { listResources } from "@/lib/versions/resources";

export const GET = route(
  { summary: "List a version's resources, masked", query: pageQuery },
  async ({ context, param, query }) => {
    const { items, next } = await listResources(context, param("appId"), param("versionId"), query);
    return { items: items.map(resourceJson), next };
  },
);
