import * as z from "zod";
import { route } from "@/lib/server/routes/route";
import { showResource } from "@/lib/state/browse/version-page";

export const GET = route(
  { summary: "One resource, for its screen", query: z.object({ key: z.string() }), internal: true },
  async ({ context, param, query }) => ({
    resource: await showResource(context, param("appId"), param("versionId"), query.key),
  }),
);
