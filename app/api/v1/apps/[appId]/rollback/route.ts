import * as z from "zod";
import { route } from "@/lib/server/routes/route";
import { previewJson, previewSchema, rollbackJson, rollbackSchema } from "@/lib/writes/rollback/json";
import { previewRollback } from "@/lib/writes/rollback/preview";
import { rollBack, rollbackRequest } from "@/lib/writes/rollback/service";

export const GET = route(
  { summary: "Preview a rollback", query: z.object({ to: z.string().min(1) }), response: previewSchema },
  async ({ context, param, query }) => previewJson(await previewRollback(context, param("appId"), query.to)),
);

export const POST = route(
  {
    summary: "Roll a state back. Takes Idempotency-Key, and answers 202 if a second operator must confirm",
    body: rollbackRequest,
    response: rollbackSchema,
    accepted: ({ status }) => status === "awaiting",
  },
  async ({ context, param, body, request }) => {
    const rollback = await rollBack(context, param("appId"), body, request.headers.get("idempotency-key") ?? undefined);
    return rollbackJson(rollback);
  },
);
