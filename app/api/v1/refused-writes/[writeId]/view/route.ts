import * as z from "zod";
import type { DiffAnswer } from "@/lib/core/diff-view/model";
import { answerAbout } from "@/lib/platform/diffs/reading";
import { viewModel } from "@/lib/server/routes/answer";
import { route } from "@/lib/server/routes/route";
import { diffOfRefusedWrite } from "@/lib/writes/recovery/compare";

const query = z.object({ head: z.string().optional() });

export const GET = route(
  { summary: "Parts of a refused write's diff, for its screen", query, internal: true, view: viewModel<DiffAnswer>() },
  async ({ context, param, query, request }) =>
    answerAbout(context.runtime, await diffOfRefusedWrite(context, param("writeId"), query.head), request.url),
);
