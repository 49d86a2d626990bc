import { activitySchema, getActivity, timelineFilter } from "@/lib/insight/timeline/service";
import { route } from "@/lib/server/routes/route";

export const GET = route(
  { summary: "Count writes over a period", query: timelineFilter, response: activitySchema },
  ({ context, query }) => getActivity(context, query),
);
