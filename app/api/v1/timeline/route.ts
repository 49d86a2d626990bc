import { pageOf, pageQuery } from "@/lib/http/paging";
import { route } from "@/lib/http/route";
import { listTimeline, timelineFilter, timelineItemSchema } from "@/lib/timeline/service";

const query = pageQuery.extend(timelineFilter.shape);

export const GET = route(
  { summary: "List the writes of every app, newest first", query, response: pageOf(timelineItemSchema) },
  ({ context, query }) => listTimeline(context, query),
);
