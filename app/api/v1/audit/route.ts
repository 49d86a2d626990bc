import { auditFilter } from "@/lib/audit/filter";
import { entryJson, entrySchema } from "@/lib/audit/json";
import { listAudit } from "@/lib/audit/service";
import { pageOf, pageQuery } from "@/lib/http/paging";
import { route } from "@/lib/http/route";

const query = auditFilter.extend(pageQuery.shape);

export const GET = route(
  { summary: "List audit entries, newest first", query, response: pageOf(entrySchema) },
  async ({ context, query }) => {
    const { items, next } = await listAudit(context, query);
    return { items: items.map(entryJson), next };
  },
);
