import { ruleInput, ruleSchema } from "@/lib/admin/masking/model";
import { addMaskingRule } from "@/lib/admin/masking/rules";
import { route } from "@/lib/server/routes/route";

export const POST = route(
  { summary: "Add a masking rule", body: ruleInput, status: 201, response: ruleSchema.pick({ id: true }) },
  ({ context, body }) => addMaskingRule(context, body),
);
