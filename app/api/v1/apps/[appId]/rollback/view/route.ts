import * as z from "zod";
import type { DiffAnswer } from "@/lib/core/diff-view/model";
import { answerAbout } from "@/lib/platform/diffs/reading";
import { viewModel } from "@/lib/server/routes/answer";
import { route } from "@/lib/server/routes/route";
import { diffOfTicks } from "@/lib/writes/rollback/asked";

export const GET = route(
  {
    summary: "Parts of the diff of a restore, for its screen",
    query: z.object({ from: z.string().min(1), to: z.string().min(1), request: z.string().optional() }),
    internal: true,
    view: viewModel<DiffAnswer>(),
  },
  async ({ context, param, query, request }) => {
    const { searchParams } = new URL(request.url);
    return answerAbout(context.runtime, await diffOfTicks(context, param("appId"), query, searchParams), request.url);
  },
);
