import { pageOf, pageQuery, slicePage } from "@/lib/platform/http/paging";
import { planSummary, revisionJson, revisionSchema } from "@/lib/review/plans/json";
import { planMeta } from "@/lib/review/plans/meta";
import { uploadedBytes, uploadSpec } from "@/lib/review/plans/request";
import { getPlan } from "@/lib/review/plans/service";
import { listRevisions } from "@/lib/review/plans/store";
import { addRevision } from "@/lib/review/plans/upload";
import { route } from "@/lib/server/routes/route";

export const GET = route(
  { summary: "List a plan's revisions, oldest first", query: pageQuery, response: pageOf(revisionSchema) },
  async ({ context, param, query }) => {
    const { plan } = await getPlan(context, param("planId"));
    return slicePage((await listRevisions(context.runtime.db, plan.id)).map(revisionJson), query);
  },
);

export const POST = route(
  { summary: "Add a revision to a plan", query: planMeta, ...uploadSpec },
  async ({ context, param, query, request }) =>
    planSummary(context, await addRevision(context, param("planId"), uploadedBytes(request), query)),
);
