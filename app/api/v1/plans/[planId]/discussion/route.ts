import { comparisonQuery } from "@/lib/review/plans/compare";
import { getReviewState } from "@/lib/review/plans/screen";
import { route } from "@/lib/server/routes/route";

export const GET = route(
  { summary: "A plan's standing, threads and timeline, for its screen", query: comparisonQuery, internal: true },
  ({ context, param, query }) => getReviewState(context, param("planId"), query),
);
