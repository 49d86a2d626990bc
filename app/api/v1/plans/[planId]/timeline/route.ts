import { pageOf, pageQuery, slicePage } from "@/lib/platform/http/paging";
import { timelineEntrySchema } from "@/lib/review/plans/review-json";
import { getPlan } from "@/lib/review/plans/service";
import { timelineOf } from "@/lib/review/plans/timeline";
import { route } from "@/lib/server/routes/route";

export const GET = route(
  {
    summary: "List a plan's revisions, edits and verdicts, oldest first",
    query: pageQuery,
    response: pageOf(timelineEntrySchema),
  },
  async ({ context, param, query }) =>
    slicePage(await timelineOf(context, (await getPlan(context, param("planId"))).plan), query),
);
