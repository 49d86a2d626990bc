import * as z from "zod";
import { locateBackend } from "@/lib/review/gate/locate";
import { route } from "@/lib/server/routes/route";

export const GET = route(
  {
    summary: "Find the source and key of a state of the http backend",
    query: z.object({ name: z.string().min(1) }),
    response: z.object({ source: z.string(), key: z.string() }),
  },
  ({ context, query }) => locateBackend(context, query.name),
);
