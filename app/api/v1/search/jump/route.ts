import * as z from "zod";
import { findDestinations } from "@/lib/insight/search/jump";
import { route } from "@/lib/server/routes/route";

export const GET = route(
  { summary: "What the command palette offers", query: z.object({ q: z.string().default("") }), internal: true },
  ({ context, query }) => findDestinations(context, query.q),
);
