import { markViewed, viewedMark } from "@/lib/review/plans/viewed";
import { route } from "@/lib/server/routes/route";

export const PUT = route(
  { summary: "Mark a change as viewed, or not", body: viewedMark, internal: true },
  ({ context, param, body }) => markViewed(context, param("planId"), body),
);
