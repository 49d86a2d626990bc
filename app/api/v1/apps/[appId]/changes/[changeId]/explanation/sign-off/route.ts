import { explanationSchema, newSignOff } from "@/lib/review/explanations/json";
import { signOffChange } from "@/lib/review/explanations/service";
import { route } from "@/lib/server/routes/route";

export const POST = route(
  { summary: "Sign off the explanation of an unreviewed change", body: newSignOff, response: explanationSchema },
  ({ context, param, body }) => signOffChange(context, param("appId"), param("changeId"), body.revision),
);
