import { diffJson } from "@/lib/diff/json";
import { route } from "@/lib/http/route";
import { comparePlanRevisions, comparisonQuery } from "@/lib/plans/compare";

export const GET = route(
  { summary: "Compare two revisions, or two plans; `counts` are the later one's", query: comparisonQuery },
  async ({ context, param, query }) => diffJson(await comparePlanRevisions(context, param("planId"), query)),
);
