import { diffJson } from "@/lib/core/report/json";
import { comparePlanRevisions, comparisonQuery } from "@/lib/review/plans/compare";
import { route } from "@/lib/server/routes/route";

export const GET = route(
  { summary: "Compare two revisions, or two plans; `counts` are the later one's", query: comparisonQuery },
  async ({ context, param, query }) => diffJson(await comparePlanRevisions(context, param("planId"), query)),
);
