import { markDeletionMeant, meantDeletion } from "@/lib/insight/health/deletions";
import { emptyAnswer } from "@/lib/server/routes/answer";
import { route } from "@/lib/server/routes/route";

export const POST = route(
  { summary: "Say that an app's state was deleted on purpose", body: meantDeletion, response: emptyAnswer },
  ({ context, param, body }) => markDeletionMeant(context, param("appId"), body),
);
