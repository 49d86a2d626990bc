import { comparisonSchema } from "@/lib/insight/environments/json";
import { compareApps, comparisonQuery } from "@/lib/insight/environments/service";
import { diffAnswer } from "@/lib/platform/diffs/reading";
import { route } from "@/lib/server/routes/route";

export const GET = route(
  { summary: "Compare two apps", query: comparisonQuery, response: comparisonSchema },
  async ({ context, query }) => {
    const { diff } = await compareApps(context, query);
    return diffAnswer(context.runtime, diff, { summary: diff.summary });
  },
);
