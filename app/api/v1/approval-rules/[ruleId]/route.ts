import { ruleSchema } from "@/lib/review/plans/review-json";
import { deleteRule, ruleInput, saveRule } from "@/lib/review/plans/rules";
import { emptyAnswer } from "@/lib/server/routes/answer";
import { route } from "@/lib/server/routes/route";

export const PUT = route(
  { summary: "Replace an approval rule", body: ruleInput, response: ruleSchema },
  ({ context, param, body }) => saveRule(context, body, param("ruleId")),
);

export const DELETE = route({ summary: "Remove an approval rule", response: emptyAnswer }, ({ context, param }) =>
  deleteRule(context, param("ruleId")),
);
