import { route } from "@/lib/http/route";
import { setPlanClosed } from "@/lib/plans/edit";
import { planSchema, planSummary } from "@/lib/plans/json";

export const POST = route({ summary: "Reopen a plan", response: planSchema }, async ({ context, param }) =>
  planSummary(context, await setPlanClosed(context, param("planId"), false)),
);
