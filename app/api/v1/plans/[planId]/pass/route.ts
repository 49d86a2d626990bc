import * as z from "zod";
import { fileDigest } from "@/lib/review/gate/clearance";
import { passEmptyPlan } from "@/lib/review/gate/pass";
import { planSchema, planSummary } from "@/lib/review/plans/json";
import { route } from "@/lib/server/routes/route";

export const POST = route(
  {
    summary: "Pass a plan that changes nothing through the gate",
    body: z.object({ sha256: fileDigest }),
    response: planSchema,
  },
  async ({ context, param, body }) => planSummary(context, await passEmptyPlan(context, param("planId"), body.sha256)),
);
