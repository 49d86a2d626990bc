import { listTimeline, timelineFilter, timelineItemSchema } from "@/lib/insight/timeline/service";
import { pageOf, pageQuery } from "@/lib/platform/http/paging";
import { route } from "@/lib/server/routes/route";

const query = pageQuery.extend(timelineFilter.shape);

export const GET = route(
  { summary: "List the writes of every app, newest first", query, response: pageOf(timelineItemSchema) },
  ({ context, query }) => listTimeline(context, query),
);
