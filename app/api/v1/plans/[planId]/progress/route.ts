import { getPlanProgress } from "@/lib/review/gate/read-reports";
import { planProgress, progressQuery } from "@/lib/review/gate/report-json";
import { route } from "@/lib/server/routes/route";

export const GET = route(
  { summary: "Get an apply's progress by resource, and its errors", query: progressQuery, response: planProgress },
  ({ context, param, query }) => getPlanProgress(context, param("planId"), query),
);
