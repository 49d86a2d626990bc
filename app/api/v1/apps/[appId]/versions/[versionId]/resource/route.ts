import * as z from "zod";
import { viewModel } from "@/lib/server/routes/answer";
import { route } from "@/lib/server/routes/route";
import type { ShownResource } from "@/lib/state/browse/version-page";
import { showResource } from "@/lib/state/browse/version-page";

export const GET = route(
  {
    summary: "One resource, for its screen",
    query: z.object({ key: z.string() }),
    internal: true,
    view: viewModel<{ resource: ShownResource | null }>(),
  },
  async ({ context, param, query }) => ({
    resource: await showResource(context, param("appId"), param("versionId"), query.key),
  }),
);
