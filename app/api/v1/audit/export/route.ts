import * as z from "zod";
import { auditFile } from "@/lib/audit/export";
import { auditFilter } from "@/lib/audit/filter";
import { exportAudit } from "@/lib/audit/service";
import { route } from "@/lib/http/route";

const query = auditFilter.extend({ format: z.enum(["csv", "jsonl"]).default("csv") });

export const GET = route(
  { summary: "Export audit entries as CSV or JSON Lines", query },
  async ({ context, query: { format, ...filter } }) => auditFile(await exportAudit(context, filter, format), format),
);
