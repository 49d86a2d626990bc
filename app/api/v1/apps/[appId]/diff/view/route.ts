import type { DiffAnswer } from "@/lib/core/diff-view/model";
import { answerAbout } from "@/lib/platform/diffs/reading";
import { viewModel } from "@/lib/server/routes/answer";
import { route } from "@/lib/server/routes/route";
import { compareVersions, pairQuery } from "@/lib/state/browse/compare";

export const GET = route(
  {
    summary: "Parts of a version diff, for its screen",
    query: pairQuery,
    internal: true,
    view: viewModel<DiffAnswer>(),
  },
  async ({ context, param, query, request }) =>
    answerAbout(context.runtime, await compareVersions(context, param("appId"), query), request.url),
);
