import { applyProgress, applyReport, finishApply } from "@/lib/review/gate/progress";
import { route } from "@/lib/server/routes/route";

export const POST = route(
  { summary: "Report how an apply ended", body: applyReport, response: applyProgress },
  ({ context, param, body }) => finishApply(context, param("applyId"), body),
);
