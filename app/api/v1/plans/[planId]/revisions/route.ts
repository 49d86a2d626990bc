import { pageOf, pageQuery, slicePage } from "@/lib/http/paging";
import { route } from "@/lib/http/route";
import { planSummary, revisionJson, revisionSchema } from "@/lib/plans/json";
import { planMeta } from "@/lib/plans/meta";
import { uploadedBytes, uploadSpec } from "@/lib/plans/request";
import { getPlan } from "@/lib/plans/service";
import { listRevisions } from "@/lib/plans/store";
import { addRevision } from "@/lib/plans/upload";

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
