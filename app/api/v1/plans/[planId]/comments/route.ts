import { pageOf, pageQuery } from "@/lib/platform/http/paging";
import { addComment, listComments, newComment } from "@/lib/review/plans/comments";
import { commentSchema } from "@/lib/review/plans/review-json";
import { route } from "@/lib/server/routes/route";

export const GET = route(
  { summary: "List a plan's comments, thread by thread", query: pageQuery, response: pageOf(commentSchema) },
  ({ context, param, query }) => listComments(context, param("planId"), query),
);

export const POST = route(
  { summary: "Comment on a plan, a resource or an attribute", body: newComment, status: 201, response: commentSchema },
  ({ context, param, body }) => addComment(context, param("planId"), body),
);
