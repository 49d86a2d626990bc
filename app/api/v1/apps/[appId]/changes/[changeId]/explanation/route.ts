import * as z from "zod";
import { explanationSchema, newExplanation } from "@/lib/review/explanations/json";
import { explainChange, getExplanation } from "@/lib/review/explanations/service";
import { route } from "@/lib/server/routes/route";

export const GET = route(
  {
    summary: "Read the explanation of an unreviewed change",
    response: z.object({ explanation: explanationSchema.nullable() }),
  },
  async ({ context, param }) => ({ explanation: await getExplanation(context, param("appId"), param("changeId")) }),
);

export const PUT = route(
  { summary: "Explain an unreviewed change", body: newExplanation, response: explanationSchema },
  ({ context, param, body }) => explainChange(context, param("appId"), param("changeId"), body),
);
