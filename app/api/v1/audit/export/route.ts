import * as z from "zod";
import { auditFile } from "@/lib/insight/audit/export";
import { auditFilter } from "@/lib/insight/audit/filter";
import { exportAudit } from "@/lib/insight/audit/service";
import { route } from "@/lib/server/routes/route";

const query = auditFilter.extend({
  format: z.enum(["csv", "jsonl"]).default("csv"),
  exact: z
    .stringbool()
    .default(false)
    .describe("Leaves in JSON Lines any secret that an entry itself holds. It needs the reveal permission."),
});

export const GET = route(
  { summary: "Export audit entries as CSV or JSON Lines", query, file: ["text/csv", "application/x-ndjson"] },
  async ({ context, query: { format, exact, ...filter } }) =>
    auditFile(await exportAudit(context, filter, format, exact), format),
);
