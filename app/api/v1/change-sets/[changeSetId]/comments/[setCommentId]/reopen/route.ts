import { setCommentSchema } from "@/lib/review/set-threads/json";
import { resolveSetThread } from "@/lib/review/set-threads/service";
import { route } from "@/lib/server/routes/route";

export const POST = route(
  { summary: "Reopen a thread on a change set", response: setCommentSchema },
  ({ context, param }) => resolveSetThread(context, param("changeSetId"), param("setCommentId"), false),
);
