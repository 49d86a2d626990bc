import { setCommentSchema } from "@/lib/review/set-threads/json";
import { redactSetComment } from "@/lib/review/set-threads/service";
import { route } from "@/lib/server/routes/route";

export const POST = route(
  { summary: "Redact a comment on a change set, with its history", response: setCommentSchema },
  ({ context, param }) => redactSetComment(context, param("changeSetId"), param("setCommentId")),
);
