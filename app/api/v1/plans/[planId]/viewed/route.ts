import { route } from "@/lib/http/route";
import { markViewed, viewedMark } from "@/lib/reviews/viewed";

export const PUT = route(
  { summary: "Mark a change as viewed, or not", body: viewedMark, internal: true },
  ({ context, param, body }) => markViewed(context, param("planId"), body),
);
