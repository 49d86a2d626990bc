import { route } from "@/lib/http/route";
import { activitySchema, getActivity, timelineFilter } from "@/lib/timeline/service";

export const GET = route(
  { summary: "Count writes over a period", query: timelineFilter, response: activitySchema },
  ({ context, query }) => getActivity(context, query),
);
