import { route } from "@/lib/http/route";
import { ruleSchema } from "@/lib/reviews/json";
import { deleteRule, ruleInput, saveRule } from "@/lib/reviews/rules";

export const PUT = route(
  { summary: "Replace an approval rule", body: ruleInput, response: ruleSchema },
  ({ context, param, body }) => saveRule(context, body, param("ruleId")),
);

export const DELETE = route({ summary: "Remove an approval rule" }, ({ context, param }) =>
  deleteRule(context, param("ruleId")),
);
