import { applyProgress, hearFrom } from "@/lib/applies/progress";
import { route } from "@/lib/http/route";

export const POST = route(
  { summary: "Say that an apply is still running", response: applyProgress },
  ({ context, param }) => hearFrom(context, param("applyId")),
);
