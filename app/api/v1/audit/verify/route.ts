import * as z from "zod";
import { verifyAudit } from "@/lib/audit/service";
import { headHash, verdictSchema } from "@/lib/audit/verify";
import { route } from "@/lib/http/route";

export const POST = route(
  {
    summary: "Check the audit log's hash chain",
    body: z.object({ head: headHash.optional() }),
    response: verdictSchema,
  },
  ({ context, body }) => verifyAudit(context, body.head),
);
