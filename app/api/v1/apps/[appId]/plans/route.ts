import { getApp } from "@/lib/apps/service";
import { pageOf } from "@/lib/http/paging";
import { route } from "@/lib/http/route";
import { planSchema, planSummary } from "@/lib/plans/json";
import { listPlans, planFilter } from "@/lib/plans/list";
import { planMeta } from "@/lib/plans/meta";
import { uploadedBytes, uploadSpec } from "@/lib/plans/request";
import { submitPlan } from "@/lib/plans/upload";

export const GET = route(
  { summary: "List an app's plans", query: planFilter.omit({ app: true }), response: pageOf(planSchema) },
  async ({ context, param, query }) => {
    const app = await getApp(context, param("appId"));
    const { items, next } = await listPlans(context, { ...query, app: app.id });
    return { items: items.map((detail) => planSummary(context, detail)), next };
  },
);

export const POST = route(
  { summary: "Submit a plan", query: planMeta, ...uploadSpec },
  async ({ context, param, query, request }) =>
    planSummary(context, await submitPlan(context, param("appId"), uploadedBytes(request), query)),
);
