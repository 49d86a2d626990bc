import { outputJson } from "@/lib/diff/json";
import { pageQuery, slicePage } from "@/lib/http/paging";
import { route } from "@/lib/http/route";
import { getOutputs } from "@/lib/versions/resources";

export const GET = route(
  { summary: "List a version's outputs, masked", query: pageQuery },
  async ({ context, param, query }) => {
    const { outputs } = await getOutputs(context, param("appId"), param("versionId"));
    return slicePage(outputs.map(outputJson), query);
  },
);
