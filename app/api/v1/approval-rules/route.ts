import { pageOf, pageQuery, slicePage } from "@/lib/http/paging";
import { route } from "@/lib/http/route";
import { ruleSchema } from "@/lib/reviews/json";
import { listRules, ruleInput, saveRule } from "@/lib/reviews/rules";

export const GET = route(
  { summary: "List approval rules", query: pageQuery, response: pageOf(ruleSchema) },
  async ({ context, query }) => slicePage(await listRules(context), query),
);

export const POST = route(
  { summary: "Add an approval rule", body: ruleInput, status: 201, response: ruleSchema },
  ({ context, body }) => saveRule(context, body),
);
