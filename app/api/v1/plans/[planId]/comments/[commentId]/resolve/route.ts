import { route } from "@/lib/http/route";
import { resolveThread } from "@/lib/reviews/comments";
import { commentSchema } from "@/lib/reviews/json";

export const POST = route({ summary: "Resolve a comment's thread", response: commentSchema }, ({ context, param }) =>
  resolveThread(context, param("planId"), param("commentId"), true),
);
