import { applyProgress, hearFrom } from "@/lib/review/gate/progress";
import { route } from "@/lib/server/routes/route";

export const POST = route(
  { summary: "Say that an apply is still running", response: applyProgress },
  ({ context, param }) => hearFrom(context, param("applyId")),
);
