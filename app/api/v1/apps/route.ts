import * as z from "zod";
import { appJson, appSchema } from "@/lib/apps/json";
import { listApps } from "@/lib/apps/service";
import { pageOf, pageQuery } from "@/lib/http/paging";
import { route } from "@/lib/http/route";

const query = pageQuery.extend({ key: z.string().optional(), lineage: z.string().optional() });

export const GET = route({ summary: "List apps", query, response: pageOf(appSchema) }, async ({ context, query }) => {
  const { items, next } = await listApps(context, query);
  return { items: items.map(appJson), next };
});
