import { answerDiffQuery } from "@/lib/diff/view";
import { compareApps, comparisonQuery } from "@/lib/environments/service";
import { route } from "@/lib/http/route";

export const GET = route(
  { summary: "Parts of a comparison of two apps, for its screen", query: comparisonQuery, internal: true },
  async ({ context, query, request }) =>
    answerDiffQuery((await compareApps(context, query)).diff, new URL(request.url).searchParams),
);
