import * as z from "zod";
import { pageOf, pageQuery } from "@/lib/http/paging";
import { route } from "@/lib/http/route";
import { versionJson, versionSchema } from "@/lib/versions/json";
import { listVersions } from "@/lib/versions/service";

const query = pageQuery.extend({ deletions: z.stringbool().optional().describe("Also list delete markers.") });

export const GET = route(
  { summary: "List an app's versions, newest first", query, response: pageOf(versionSchema) },
  async ({ context, param, query }) => {
    const { items, next } = await listVersions(context, param("appId"), query);
    return { items: items.map(versionJson), next };
  },
);
