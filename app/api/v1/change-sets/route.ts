import { changeSetJson, changeSetSchema } from "@/lib/review/change-sets/json";
import { endSubmission, submission } from "@/lib/review/change-sets/submission";
import { route } from "@/lib/server/routes/route";

export const POST = route(
  {
    summary: "End a submit, saying whether a commit's plans are all there",
    body: submission,
    response: changeSetSchema,
  },
  async ({ context, body }) => changeSetJson(context, await endSubmission(context, body)),
);
