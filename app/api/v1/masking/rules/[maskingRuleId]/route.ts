import { removeMaskingRule } from "@/lib/admin/masking/rules";
import { emptyAnswer } from "@/lib/server/routes/answer";
import { route } from "@/lib/server/routes/route";

export const DELETE = route({ summary: "Remove a masking rule", response: emptyAnswer }, ({ context, param }) =>
  removeMaskingRule(context, param("maskingRuleId")),
);
