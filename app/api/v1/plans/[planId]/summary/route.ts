import * as z from "zod";
import { summarisePlan } from "@/lib/review/gate/summary";
import { route } from "@/lib/server/routes/route";

export const GET = route(
  {
    summary: "Summarise a plan for a pull request comment",
    query: z.object({ revision: z.coerce.number().int().min(1).max(1_000_000).optional() }),
    response: z.object({ markdown: z.string() }),
  },
  async ({ context, param, query }) => ({ markdown: await summarisePlan(context, param("planId"), query.revision) }),
);
