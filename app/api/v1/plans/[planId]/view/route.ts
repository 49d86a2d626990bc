import { answerDiffQuery } from "@/lib/diff/view";
import { route } from "@/lib/http/route";
import { comparisonQuery, shownDiff } from "@/lib/plans/compare";

export const GET = route(
  { summary: "Parts of a plan's diff, for its screen", query: comparisonQuery, internal: true },
  async ({ context, param, query, request }) =>
    answerDiffQuery(await shownDiff(context, param("planId"), query), new URL(request.url).searchParams),
);
