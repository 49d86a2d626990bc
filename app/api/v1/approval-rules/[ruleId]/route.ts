import { ruleSchema } from "@/lib/review/plans/review-json";
import { deleteRule, editRule, ruleEdit, ruleReplacement } from "@/lib/review/plans/rules";
import { emptyAnswer } from "@/lib/server/routes/answer";
import { route } from "@/lib/server/routes/route";

export const PUT = route(
  { summary: "Replace an approval rule", body: ruleReplacement, response: ruleSchema },
  ({ context, param, body }) => editRule(context, param("ruleId"), body),
);

export const PATCH = route(
  { summary: "Change some settings of an approval rule", body: ruleEdit, response: ruleSchema },
  ({ context, param, body }) => editRule(context, param("ruleId"), body),
);

export const DELETE = route({ summary: "Remove an approval rule", response: emptyAnswer }, ({ context, param }) =>
  deleteRule(context, param("ruleId")),
);
