import { route } from "@/lib/http/route";
import { comparisonQuery } from "@/lib/plans/compare";
import { getReviewState } from "@/lib/reviews/screen";

export const GET = route(
  { summary: "A plan's standing, threads and timeline, for its screen", query: comparisonQuery, internal: true },
  ({ context, param, query }) => getReviewState(context, param("planId"), query),
);
