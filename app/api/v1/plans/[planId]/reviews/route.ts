import { pageOf, pageQuery, slicePage } from "@/lib/http/paging";
import { route } from "@/lib/http/route";
import { planSchema, planSummary, verdictSchema } from "@/lib/plans/json";
import { getPlan } from "@/lib/plans/service";
import { newReview, submitReview, withdrawReview } from "@/lib/reviews/verdicts";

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
