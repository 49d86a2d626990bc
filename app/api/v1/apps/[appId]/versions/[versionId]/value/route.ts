import * as z from "zod";
import type { Excerpt } from "@/lib/core/diff-view/excerpt";
import { readPath } from "@/lib/core/diff-view/query";
import { viewModel } from "@/lib/server/routes/answer";
import { route } from "@/lib/server/routes/route";
import { showPiece } from "@/lib/state/browse/version-page";

export const GET = route(
  {
    summary: "A piece of a large attribute or output, for its screen",
    query: z.object({
      resource: z.string().optional().describe("Without it, the path starts with an output's name."),
      path: z
        .string()
        .refine((text) => readPath(text) !== undefined, 'give a JSON list of names and positions, as in ["tags"]')
        .optional(),
      from: z.coerce.number().int().min(0).optional().describe("The first character or item."),
    }),
    internal: true,
    view: viewModel<Excerpt>(),
  },
  async ({ context, param, query: { resource, path, from } }) =>
    showPiece(context, param("appId"), param("versionId"), resource, { path: readPath(path ?? null) ?? [], from }),
);
