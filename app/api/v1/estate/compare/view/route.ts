import type { DiffAnswer } from "@/lib/core/diff-view/model";
import { compareApps, comparisonQuery } from "@/lib/insight/environments/service";
import { answerAbout } from "@/lib/platform/diffs/reading";
import { viewModel } from "@/lib/server/routes/answer";
import { route } from "@/lib/server/routes/route";

export const GET = route(
  {
    summary: "Parts of a comparison of two apps, for its screen",
    query: comparisonQuery,
    internal: true,
    view: viewModel<DiffAnswer>(),
  },
  async ({ context, query, request }) =>
    answerAbout(context.runtime, (await compareApps(context, query)).diff, request.url),
);
