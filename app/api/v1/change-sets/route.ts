import { endSubmission, submission, submittedSet } from "@/lib/review/change-sets/submission";
import { route } from "@/lib/server/routes/route";

export const POST = route(
  {
    summary: "End a submit, saying whether a commit's plans are all there",
    body: submission,
    response: submittedSet,
  },
  ({ context, body }) => endSubmission(context, body),
);
