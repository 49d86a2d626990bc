import * as z from "zod";
import { checkpointSchema } from "@/lib/access/audit/checkpoint";
import { headHash, verdictSchema } from "@/lib/access/audit/verdict";
import { verifyAudit } from "@/lib/insight/audit/service";
import { route } from "@/lib/server/routes/route";

export const POST = route(
  {
    summary: "Check the audit log's hash chain, signatures and checkpoints",
    body: z.object({
      head: headHash.optional(),
      checkpoints: z.array(checkpointSchema).optional().describe("From the server's log."),
    }),
    response: verdictSchema,
  },
  ({ context, body }) => verifyAudit(context, body.head, body.checkpoints),
);
