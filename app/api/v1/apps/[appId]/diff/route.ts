import { diffSchema } from "@/lib/core/report/schemas";
import { diffAnswer } from "@/lib/platform/diffs/reading";
import { route } from "@/lib/server/routes/route";
import { compareVersions, pairQuery } from "@/lib/state/browse/compare";

export const GET = route(
  { summary: "Compare two versions", query: pairQuery, response: diffSchema },
  async ({ context, param, query }) =>
    diffAnswer(context.runtime, await compareVersions(context, param("appId"), query)),
);
