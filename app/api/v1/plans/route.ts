import { pageOf } from "@/lib/platform/http/paging";
import { appHintFields } from "@/lib/review/plans/destination";
import { planSchema, planSummary } from "@/lib/review/plans/json";
import { listPlans, planFilter } from "@/lib/review/plans/list";
import { planMeta } from "@/lib/review/plans/meta";
import { readUpload, uploadSpec } from "@/lib/review/plans/request";
import { submitPlanByHint } from "@/lib/review/plans/upload";
import { route } from "@/lib/server/routes/route";

export const GET = route(
  { summary: "List plans, the most recently active first", query: planFilter, response: pageOf(planSchema) },
  async ({ context, query }) => {
    const { items, next } = await listPlans(context, query);
    return { items: items.map((detail) => planSummary(context, detail)), next };
  },
);

const query = planMeta.extend(appHintFields);

export const POST = route(
  { summary: "Submit a plan for an app named by key, name or lineage", query, ...uploadSpec },
  async (input) => {
    const { bytes, meta } = await readUpload(input, query);
    const { key, source, app, stack, ...rest } = meta;
    return planSummary(input.context, await submitPlanByHint(input.context, { key, source, app, stack }, bytes, rest));
  },
);
