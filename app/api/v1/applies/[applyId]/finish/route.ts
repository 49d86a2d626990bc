import { applyReport, finishApply, finishedApply } from "@/lib/review/gate/progress";
import { route } from "@/lib/server/routes/route";

export const POST = route(
  { summary: "Report how an apply ended", body: applyReport, response: finishedApply },
  ({ context, param, body }) => finishApply(context, param("applyId"), body),
);
