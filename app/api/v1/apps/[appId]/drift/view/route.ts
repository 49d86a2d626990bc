import * as z from "zod";
import { objectKey } from "@/lib/core/diff/model";
import type { DiffAnswer } from "@/lib/core/diff-view/model";
import { answerAbout } from "@/lib/platform/diffs/reading";
import { ServiceError } from "@/lib/platform/process/errors";
import { type AttributeJson, driftPart } from "@/lib/review/drift/json";
import { attributesOfDrift, getDrift } from "@/lib/review/drift/service";
import { viewModel } from "@/lib/server/routes/answer";
import { route } from "@/lib/server/routes/route";

const query = driftPart.extend({ stamp: z.string().optional() });

export const GET = route(
  {
    summary: "Parts of an app's drift, for its screen",
    query,
    internal: true,
    view: viewModel<DiffAnswer | AttributeJson[]>(),
  },
  async ({ context, param, query: { part, stamp }, request }) => {
    const drift = await getDrift(context, param("appId"));
    const [diff, params] = [drift[part], new URL(request.url).searchParams];
    // A screen must not mix the parts of two checks.
    if (stamp && stamp !== drift.stamp)
      throw new ServiceError("conflict", "This app's drift has changed since the page was opened. Reload the page.");
    if (!diff) return null;
    if (params.get("ask") !== "attributes") return answerAbout(context.runtime, diff, request.url);
    return attributesOfDrift(drift).filter((attribute) => objectKey(attribute) === params.get("resource"));
  },
);
