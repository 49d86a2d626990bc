import * as z from "zod";
import { setDismissed } from "@/lib/insight/estate/anomalies";
import { emptyAnswer } from "@/lib/server/routes/answer";
import { route } from "@/lib/server/routes/route";

const body = z.object({
  ids: z.array(z.string()).min(1).max(1000),
  dismissed: z.boolean().default(true).describe("False brings them back."),
});

export const POST = route(
  { summary: "Dismiss anomalies for the whole team", body, response: emptyAnswer },
  ({ context, body }) => setDismissed(context, body.ids, body.dismissed),
);
