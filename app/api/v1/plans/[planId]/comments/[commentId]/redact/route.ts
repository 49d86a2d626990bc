import { commentSchema } from "@/lib/review/plans/review-json";
import { redactComment } from "@/lib/review/redaction/service";
import { route } from "@/lib/server/routes/route";

export const POST = route(
  { summary: "Redact a comment with its history", response: commentSchema },
  ({ context, param }) => redactComment(context, param("planId"), param("commentId")),
);
