import * as z from "zod";
import { planContentSchema } from "@/lib/core/report/schemas";
import { planAnswer } from "@/lib/platform/diffs/reading";
import { loadAuthors } from "@/lib/review/authors/accounts";
import { authorsField } from "@/lib/review/authors/json";
import { checkJsonSchema } from "@/lib/review/check-results/json";
import { loadChecks } from "@/lib/review/check-results/load";
import { revisionQuery } from "@/lib/review/plans/compare";
import { editPlan, planEdit } from "@/lib/review/plans/edit";
import { planSchema, planSummary } from "@/lib/review/plans/json";
import { getPlan, loadPlanDiff } from "@/lib/review/plans/service";
import { loadRevision } from "@/lib/review/plans/store";
import { route } from "@/lib/server/routes/route";

export const GET = route(
  {
    summary: "Get a plan, with all that `statehouse show` gives",
    query: revisionQuery,
    response: planSchema.extend({
      ...planContentSchema.shape,
      ...authorsField,
      checks: z.array(checkJsonSchema).describe("What policies, scanners and cost tools said."),
      terraformChecks: planContentSchema.shape.checks.describe("What `show` calls `checks`."),
    }),
  },
  async ({ context, param, query }) => {
    const { runtime } = context;
    const detail = await getPlan(context, param("planId"));
    const revision = query.revision ? await loadRevision(runtime.db, detail.plan.id, query.revision) : detail.revision;
    const diff = await loadPlanDiff(runtime, detail, revision.revision);
    const authors = (await loadAuthors(runtime.db, detail.plan.id))(revision.revision);
    const checks = await loadChecks(runtime.db, revision);
    return planAnswer(runtime, diff, { ...planSummary(context, detail, revision), authors, checks });
  },
);

export const PATCH = route(
  { summary: "Edit a plan's title or description", body: planEdit, response: planSchema },
  async ({ context, param, body }) => planSummary(context, await editPlan(context, param("planId"), body)),
);
