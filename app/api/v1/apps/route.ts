import * as z from "zod";
import { appWithHealthSchema, healthFilterSchema, listAppsWithHealth } from "@/lib/insight/health/service";
import { pageOf, pageQuery } from "@/lib/platform/http/paging";
import { route } from "@/lib/server/routes/route";

const query = pageQuery.extend({
  key: z.string().optional(),
  lineage: z.string().optional(),
  health: healthFilterSchema.optional(),
});

export const GET = route({ summary: "List apps", query, response: pageOf(appWithHealthSchema) }, ({ context, query }) =>
  listAppsWithHealth(context, query),
);
