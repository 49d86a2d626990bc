import { resourceSchema } from "@/lib/core/report/schemas";
import { pageOf, pageQuery } from "@/lib/platform/http/paging";
import { route } from "@/lib/server/routes/route";
import { resourcesAnswer } from "@/lib/state/browse/resources";

export const GET = route(
  { summary: "List a version's resources, masked", query: pageQuery, response: pageOf(resourceSchema) },
  async ({ context, param, query }) => resourcesAnswer(context, param("appId"), param("versionId"), query),
);
