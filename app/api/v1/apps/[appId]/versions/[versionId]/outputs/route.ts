import { outputSchema } from "@/lib/core/report/schemas";
import { pageOf, pageQuery } from "@/lib/platform/http/paging";
import { route } from "@/lib/server/routes/route";
import { outputsAnswer } from "@/lib/state/browse/resources";

export const GET = route(
  { summary: "List a version's outputs, masked", query: pageQuery, response: pageOf(outputSchema) },
  async ({ context, param, query }) => outputsAnswer(context, param("appId"), param("versionId"), query),
);
