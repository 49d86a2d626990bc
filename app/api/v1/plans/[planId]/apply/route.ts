import { MAX_FILE_BYTES } from "@/lib/core/terraform/limits";
import { readBody } from "@/lib/platform/http/body";
import { applyRequest, startApply, startedApply } from "@/lib/review/gate/start";
import { route } from "@/lib/server/routes/route";

export const POST = route(
  {
    summary: "Spend a plan's approval and begin its apply",
    query: applyRequest,
    upload: "The `show -json` of the plan file that is about to be applied.",
    status: 201,
    response: startedApply,
  },
  ({ context, param, query, request }) =>
    startApply(context, param("planId"), query, () => readBody(request, MAX_FILE_BYTES)),
);
