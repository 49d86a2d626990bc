import * as z from "zod";
import { blameJson, blameSchema, resourceQuery } from "@/lib/insight/blame/json";
import { blameOf, openBiography } from "@/lib/insight/blame/service";
import { decodeCursor, pageOf, toPage } from "@/lib/platform/http/paging";
import { route } from "@/lib/server/routes/route";

export const GET = route(
  { summary: "List the version that last set each attribute", query: resourceQuery, response: pageOf(blameSchema) },
  async ({ context, param, query }) => {
    const biography = await openBiography(context, param("appId"), query.resource, query.version);
    const from = decodeCursor(query.cursor, z.int().min(0)) ?? 0;
    const rows = await blameOf(context.runtime, biography, { from, to: from + query.limit + 1 });
    const { items, next } = toPage(rows, query.limit, () => from + query.limit);
    return { items: items.map(blameJson), next };
  },
);
