import { diffSchema } from "@/lib/core/report/schemas";
import { diffAnswer } from "@/lib/platform/diffs/reading";
import { comparePlanRevisions, comparisonQuery } from "@/lib/review/plans/compare";
import { route } from "@/lib/server/routes/route";

export const GET = route(
  {
    summary: "Compare two revisions, or two plans; `counts` are the later one's",
    query: comparisonQuery,
    response: diffSchema,
  },
  async ({ context, param, query }) =>
    diffAnswer(context.runtime, await comparePlanRevisions(context, param("planId"), query)),
);
