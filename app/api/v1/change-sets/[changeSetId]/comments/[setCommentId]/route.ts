import { commentEdit } from "@/lib/review/plans/comments";
import { setCommentSchema } from "@/lib/review/set-threads/json";
import { editSetComment } from "@/lib/review/set-threads/service";
import { route } from "@/lib/server/routes/route";

export const PATCH = route(
  { summary: "Edit your comment on a change set", body: commentEdit, response: setCommentSchema },
  ({ context, param, body }) => editSetComment(context, param("changeSetId"), param("setCommentId"), body),
);
