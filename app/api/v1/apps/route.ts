import * as z from "zod";
import { pageOf, pageQuery } from "@/lib/platform/http/paging";
import { route } from "@/lib/server/routes/route";
import { appJson, appSchema } from "@/lib/state/apps/json";
import { listApps } from "@/lib/state/apps/service";

const query = pageQuery.extend({ key: z.string().optional(), lineage: z.string().optional() });

export const GET = route({ summary: "List apps", query, response: pageOf(appSchema) }, async ({ context, query }) => {
  const { items, next } = await listApps(context, query);
  return { items: items.map(appJson), next };
});
