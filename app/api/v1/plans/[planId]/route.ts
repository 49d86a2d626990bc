import { planJson } from "@/lib/diff/json";
import { route } from "@/lib/http/route";
import { revisionQuery } from "@/lib/plans/compare";
import { editPlan, planEdit } from "@/lib/plans/edit";
import { planSchema, planSummary } from "@/lib/plans/json";
import { getPlan, loadPlanDiff } from "@/lib/plans/service";
import { loadRevision } from "@/lib/plans/store";

export const GET = route(
  { summary: "Get a plan, with all that `statehouse show` gives", query: revisionQuery, response: planSchema.loose() },
  async ({ context, param, query }) => {
    const { runtime } = context;
    const detail = await getPlan(context, param("planId"));
    const revision = query.revision ? await loadRevision(runtime.db, detail.plan.id, query.revision) : detail.revision;
    const diff = await loadPlanDiff(runtime, detail, revision.revision);
    return { ...planSummary(context, detail, revision), ...planJson(diff) };
  },
);

export const PATCH = route(
  { summary: "Edit a plan's title or description", body: planEdit, response: planSchema },
  async ({ context, param, body }) => planSummary(context, await editPlan(context, param("planId"), body)),
);
