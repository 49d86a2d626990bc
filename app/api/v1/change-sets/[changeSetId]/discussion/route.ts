import * as z from "zod";
import { newsIn } from "@/lib/core/text/json-news";
import { getSetState, type SetState, setHasChanged } from "@/lib/insight/change-sets/state";
import { newsRequest } from "@/lib/review/plans/thread-window";
import { viewModel } from "@/lib/server/routes/answer";
import { route } from "@/lib/server/routes/route";

export const GET = route(
  {
    summary: "A change set's standing and threads, or only whether they have changed since a `known` stamp",
    query: z.object({ known: z.string().max(100).optional() }),
    internal: true,
    view: viewModel<SetState | { changed: boolean }>(),
  },
  async ({ context, param, query }) =>
    query.known
      ? { changed: await setHasChanged(context, param("changeSetId"), query.known) }
      : getSetState(context, param("changeSetId")),
);

export const POST = route(
  {
    summary: "Read the same, without the parts that the screen already has",
    body: newsRequest,
    internal: true,
    view: viewModel<{ news: string }>(),
  },
  async ({ context, param, body }) => ({
    news: newsIn(await getSetState(context, param("changeSetId"), body), body.known),
  }),
);
