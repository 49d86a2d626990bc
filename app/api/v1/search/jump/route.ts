import * as z from "zod";
import type { Destinations } from "@/lib/insight/search/jump";
import { findDestinations } from "@/lib/insight/search/jump";
import { viewModel } from "@/lib/server/routes/answer";
import { route } from "@/lib/server/routes/route";

export const GET = route(
  {
    summary: "What the command palette offers",
    query: z.object({ q: z.string().default("") }),
    internal: true,
    view: viewModel<Destinations>(),
  },
  ({ context, query }) => findDestinations(context, query.q),
);
