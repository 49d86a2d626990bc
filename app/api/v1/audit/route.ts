import { auditFilter } from "@/lib/insight/audit/filter";
import { entryJson, entrySchema } from "@/lib/insight/audit/json";
import { listAudit } from "@/lib/insight/audit/service";
import { pageOf, pageQuery } from "@/lib/platform/http/paging";
import { route } from "@/lib/server/routes/route";

const query = auditFilter.extend(pageQuery.shape);

export const GET = route(
  { summary: "List audit entries, newest first", query, response: pageOf(entrySchema) },
  async ({ context, query }) => {
    const { items, next } = await listAudit(context, query);
    return { items: items.map(entryJson), next };
  },
);
