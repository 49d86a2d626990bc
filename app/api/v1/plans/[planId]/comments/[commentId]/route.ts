import { commentEdit, editComment } from "@/lib/review/plans/comments";
import { commentSchema } from "@/lib/review/plans/review-json";
import { route } from "@/lib/server/routes/route";

export const PATCH = route(
  { summary: "Edit your comment", body: commentEdit, response: commentSchema },
  ({ context, param, body }) => editComment(context, param("planId"), param("commentId"), body.body, body.expected),
);
