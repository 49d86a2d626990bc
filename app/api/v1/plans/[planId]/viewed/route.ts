import { markViewed, viewedMark } from "@/lib/review/plans/viewed";
import { emptyAnswer } from "@/lib/server/routes/answer";
import { route } from "@/lib/server/routes/route";

export const PUT = route(
  { summary: "Mark a change as viewed, or not", body: viewedMark, internal: true, response: emptyAnswer },
  ({ context, param, body }) => markViewed(context, param("planId"), body),
);
