import { resolveThread } from "@/lib/review/plans/comments";
import { commentSchema } from "@/lib/review/plans/review-json";
import { route } from "@/lib/server/routes/route";

export const POST = route({ summary: "Resolve a comment's thread", response: commentSchema }, ({ context, param }) =>
  resolveThread(context, param("planId"), param("commentId"), true),
);
