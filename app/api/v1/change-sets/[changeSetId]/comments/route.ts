import { pageOf, pageQuery } from "@/lib/platform/http/paging";
import { newSetComment, setCommentSchema } from "@/lib/review/set-threads/json";
import { addSetComment, listSetComments } from "@/lib/review/set-threads/service";
import { route } from "@/lib/server/routes/route";

export const GET = route(
  { summary: "List a change set's comments, thread by thread", query: pageQuery, response: pageOf(setCommentSchema) },
  ({ context, param, query }) => listSetComments(context, param("changeSetId"), query),
);

export const POST = route(
  {
    summary: "Comment on a change set, or on a change in several apps",
    body: newSetComment,
    status: 201,
    response: setCommentSchema,
  },
  ({ context, param, body }) => addSetComment(context, param("changeSetId"), body),
);
