import { outputJson } from "@/lib/core/report/json";
import { outputSchema } from "@/lib/core/report/schemas";
import { pageOf, pageQuery, slicePage } from "@/lib/platform/http/paging";
import { route } from "@/lib/server/routes/route";
import { getOutputs } from "@/lib/state/browse/resources";

export const GET = route(
  { summary: "List a version's outputs, masked", query: pageQuery, response: pageOf(outputSchema) },
  async ({ context, param, query }) => {
    const { outputs } = await getOutputs(context, param("appId"), param("versionId"));
    return slicePage(outputs.map(outputJson), query);
  },
);
