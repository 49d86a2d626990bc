import { applyProgress, applyReport, finishApply } from "@/lib/applies/progress";
import { route } from "@/lib/http/route";

export const POST = route(
  { summary: "Report how an apply ended", body: applyReport, response: applyProgress },
  ({ context, param, body }) => finishApply(context, param("applyId"), body),
);
