import type { DiffAnswer } from "@/lib/core/diff-view/model";
import { answerAbout } from "@/lib/platform/diffs/reading";
import { comparisonQuery, shownDiff } from "@/lib/review/plans/compare";
import { viewModel } from "@/lib/server/routes/answer";
import { route } from "@/lib/server/routes/route";

export const GET = route(
  {
    summary: "Parts of a plan's diff, for its screen",
    query: comparisonQuery,
    internal: true,
    view: viewModel<DiffAnswer>(),
  },
  async ({ context, param, query, request }) =>
    answerAbout(context.runtime, await shownDiff(context, param("planId"), query), request.url),
);
