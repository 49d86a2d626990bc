import { answerDiffQuery } from "@/lib/diff/view";
import { route } from "@/lib/http/route";
import { compareVersions, pairQuery } from "@/lib/versions/compare";

export const GET = route(
  { summary: "Parts of a version diff, for its screen", query: pairQuery, internal: true },
  async ({ context, param, query, request }) =>
    answerDiffQuery(await compareVersions(context, param("appId"), query), new URL(request.url).searchParams),
);
