import { pageOf, pageQuery, slicePage } from "@/lib/platform/http/paging";
import { authoredRevisionSchema, planSummary } from "@/lib/review/plans/json";
import { planMeta } from "@/lib/review/plans/meta";
import { readUpload, uploadSpec } from "@/lib/review/plans/request";
import { authoredRevisions } from "@/lib/review/plans/revisions";
import { getPlan } from "@/lib/review/plans/service";
import { addRevision } from "@/lib/review/plans/upload";
import { route } from "@/lib/server/routes/route";

export const GET = route(
  { summary: "List a plan's revisions, oldest first", query: pageQuery, response: pageOf(authoredRevisionSchema) },
  async ({ context, param, query }) => {
    const { plan } = await getPlan(context, param("planId"));
    return slicePage(await authoredRevisions(context.runtime.db, plan.id), query);
  },
);

export const POST = route({ summary: "Add a revision to a plan", query: planMeta, ...uploadSpec }, async (input) => {
  const { bytes, meta } = await readUpload(input, planMeta);
  return planSummary(input.context, await addRevision(input.context, input.param("planId"), bytes, meta));
});
