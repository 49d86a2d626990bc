import * as z from "zod";
import { route } from "@/lib/http/route";
import { showResource } from "@/lib/versions/browse";

export const GET = route(
  { summary: "One resource, for its screen", query: z.object({ key: z.string() }), internal: true },
  async ({ context, param, query }) => ({
    resource: await showResource(context, param("appId"), param("versionId"), query.key),
  }),
);
