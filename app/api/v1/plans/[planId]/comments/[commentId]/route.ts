import * as z from "zod";
import { route } from "@/lib/http/route";
import { commentBody, editComment } from "@/lib/reviews/comments";
import { commentSchema } from "@/lib/reviews/json";

export const PATCH = route(
  { summary: "Edit your comment", body: z.object({ body: commentBody }), response: commentSchema },
  ({ context, param, body }) => editComment(context, param("planId"), param("commentId"), body.body),
);
