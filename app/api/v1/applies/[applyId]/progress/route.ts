import { applyProgress, reportProgress } from "@/lib/review/gate/progress";
import { progressReport } from "@/lib/review/gate/reports";
import { route } from "@/lib/server/routes/route";

export const POST = route(
  { summary: "Report an apply's progress by resource", body: progressReport, response: applyProgress },
  ({ context, param, body }) => reportProgress(context, param("applyId"), body),
);
