import { pageOf, pageQuery, slicePage } from "@/lib/platform/http/paging";
import { planSchema, planSummary } from "@/lib/review/plans/json";
import { verdictSchema } from "@/lib/review/plans/review-json";
import { getPlan } from "@/lib/review/plans/service";
import { newReview, submitReview, withdrawReview } from "@/lib/review/plans/verdicts";
import { route } from "@/lib/server/routes/route";

export const GET = route(
  { summary: "List each reviewer's newest verdict", query: pageQuery, response: pageOf(verdictSchema) },
  async ({ context, param, query }) => slicePage((await getPlan(context, param("planId"))).standing.verdicts, query),
);

export const POST = route(
  { summary: "Approve a plan, or request changes", body: newReview, status: 201, response: planSchema },
  async ({ context, param, body }) => planSummary(context, await submitReview(context, param("planId"), body)),
);

export const DELETE = route({ summary: "Withdraw your verdict", response: planSchema }, async ({ context, param }) =>
  planSummary(context, await withdrawReview(context, param("planId"))),
);
