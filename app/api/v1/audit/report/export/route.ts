import { reportFile } from "@/lib/insight/audit/export";
import { reportFilter } from "@/lib/insight/audit/filter";
import { exportChanges } from "@/lib/insight/audit/report";
import { route } from "@/lib/server/routes/route";

export const GET = route(
  { summary: "Export a period's state changes as CSV", query: reportFilter, file: ["text/csv"] },
  async ({ context, query }) => {
    const { changes, scope } = await exportChanges(context, query);
    return reportFile(changes, scope);
  },
);
