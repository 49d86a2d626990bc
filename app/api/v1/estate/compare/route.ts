import * as z from "zod";
import { diffJson } from "@/lib/core/report/json";
import { compareApps, comparisonQuery } from "@/lib/insight/environments/service";
import { route } from "@/lib/server/routes/route";

const count = z.number();

const response = z
  .looseObject({
    summary: z.object({ onlyInA: count, onlyInB: count, different: count, alike: count, foldedValues: count }),
  })
  .describe("A diff from `a` to `b`. Differences that two environments must have carry `noise: true`.");

export const GET = route(
  { summary: "Compare two apps", query: comparisonQuery, response },
  async ({ context, query }) => {
    const { diff } = await compareApps(context, query);
    return { ...diffJson(diff), summary: diff.summary };
  },
);
