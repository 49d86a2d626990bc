import * as z from "zod";
import { route } from "@/lib/server/routes/route";
import { syncSchema } from "@/lib/state/sync/json";
import { getSyncStatus, requestSync } from "@/lib/state/sync/service";

export const GET = route({ summary: "How far sync has come", response: syncSchema }, ({ context }) =>
  getSyncStatus(context),
);

export const POST = route(
  {
    summary: "Start a pass; `full` lists every version",
    body: z.object({ full: z.boolean().optional() }),
    response: syncSchema,
  },
  ({ context, body }) => requestSync(context, body.full),
);
