import { pageOf } from "@/lib/platform/http/paging";
import { planSchema, planSummary } from "@/lib/review/plans/json";
import { listPlans, planFilter } from "@/lib/review/plans/list";
import { planMeta } from "@/lib/review/plans/meta";
import { readUpload, uploadSpec } from "@/lib/review/plans/request";
import { submitPlan } from "@/lib/review/plans/upload";
import { route } from "@/lib/server/routes/route";
import { getApp } from "@/lib/state/apps/service";

export const GET = route(
  { summary: "List an app's plans", query: planFilter.omit({ app: true }), response: pageOf(planSchema) },
  async ({ context, param, query }) => {
    const app = await getApp(context, param("appId"));
    const { items, next } = await listPlans(context, { ...query, app: app.id });
    return { items: items.map((detail) => planSummary(context, detail)), next };
  },
);

export const POST = route({ summary: "Submit a plan", query: planMeta, ...uploadSpec }, async (input) => {
  const { bytes, meta } = await readUpload(input, planMeta);
  return planSummary(input.context, await submitPlan(input.context, input.param("appId"), bytes, meta));
});
