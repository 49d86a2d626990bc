import { comparisonQuery } from "@/lib/review/plans/compare";
import type { ReviewState } from "@/lib/review/plans/screen";
import { getReviewState } from "@/lib/review/plans/screen";
import { viewModel } from "@/lib/server/routes/answer";
import { route } from "@/lib/server/routes/route";

export const GET = route(
  {
    summary: "A plan's standing, threads and timeline, for its screen",
    query: comparisonQuery,
    internal: true,
    view: viewModel<ReviewState>(),
  },
  ({ context, param, query }) => getReviewState(context, param("planId"), query),
);
