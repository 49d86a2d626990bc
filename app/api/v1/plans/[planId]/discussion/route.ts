import * as z from "zod";
import { newsIn } from "@/lib/core/text/json-news";
import { comparisonQuery } from "@/lib/review/plans/compare";
import { getReviewState, planHasChanged, type ReviewState } from "@/lib/review/plans/screen";
import { newsRequest } from "@/lib/review/plans/thread-window";
import { viewModel } from "@/lib/server/routes/answer";
import { route } from "@/lib/server/routes/route";

export const GET = route(
  {
    summary: "A plan's standing, threads and timeline, or only whether they have changed since a `known` stamp",
    query: comparisonQuery.extend({ known: z.string().max(100).optional() }),
    internal: true,
    view: viewModel<ReviewState | { changed: boolean }>(),
  },
  async ({ context, param, query }) =>
    query.known
      ? { changed: await planHasChanged(context, param("planId"), query.known) }
      : getReviewState(context, param("planId"), query),
);

export const POST = route(
  {
    summary: "Read the same, without the parts that the screen already has",
    body: newsRequest.extend(comparisonQuery.shape),
    internal: true,
    view: viewModel<{ news: string }>(),
  },
  async ({ context, param, body }) => ({
    news: newsIn(await getReviewState(context, param("planId"), body, body), body.known),
  }),
);
