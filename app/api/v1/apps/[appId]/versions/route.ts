import * as z from "zod";
import { pageOf, pageQuery } from "@/lib/platform/http/paging";
import { withAppliers } from "@/lib/review/attribution/appliers";
import { route } from "@/lib/server/routes/route";
import { versionJson, versionSchema } from "@/lib/state/browse/version-json";
import { listVersions } from "@/lib/state/browse/versions";

const query = pageQuery.extend({ deletions: z.stringbool().optional().describe("Also list delete markers.") });

export const GET = route(
  { summary: "List an app's versions, newest first", query, response: pageOf(versionSchema) },
  async ({ context, param, query }) => {
    const { items, next } = await listVersions(context, param("appId"), query);
    return { items: (await withAppliers(context.runtime.db, items)).map(versionJson), next };
  },
);
