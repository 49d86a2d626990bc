import * as z from "zod";
import { headHash, verdictSchema } from "@/lib/access/audit/verify";
import { verifyAudit } from "@/lib/insight/audit/service";
import { route } from "@/lib/server/routes/route";

export const POST = route(
  {
    summary: "Check the audit log's hash chain",
    body: z.object({ head: headHash.optional() }),
    response: verdictSchema,
  },
  ({ context, body }) => verifyAudit(context, body.head),
);
