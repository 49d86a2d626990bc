import { setPlanClosed } from "@/lib/review/plans/edit";
import { planSchema, planSummary } from "@/lib/review/plans/json";
import { route } from "@/lib/server/routes/route";

export const POST = route({ summary: "Reopen a plan", response: planSchema }, async ({ context, param }) =>
  planSummary(context, await setPlanClosed(context, param("planId"), false)),
);
