import * as z from "zod";
import { pollSetState, type SetState } from "@/lib/insight/change-sets/state";
import { viewModel } from "@/lib/server/routes/answer";
import { route } from "@/lib/server/routes/route";

export const GET = route(
  {
    summary: "A change set's standing and threads, for its screen",
    query: z.object({ known: z.string().max(100).optional() }),
    internal: true,
    view: viewModel<{ state: SetState | null }>(),
  },
  async ({ context, param, query }) => ({ state: await pollSetState(context, param("changeSetId"), query.known) }),
);
