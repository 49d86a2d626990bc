import * as z from "zod";
import { route } from "@/lib/http/route";
import { findDestinations } from "@/lib/search/jump";

export const GET = route(
  { summary: "What the command palette offers", query: z.object({ q: z.string().default("") }), internal: true },
  ({ context, query }) => findDestinations(context, query.q),
);
