import { reportFile } from "@/lib/audit/export";
import { periodFilter } from "@/lib/audit/filter";
import { exportChanges } from "@/lib/audit/report";
import { route } from "@/lib/http/route";

export const GET = route(
  { summary: "Export a period's state changes as CSV", query: periodFilter },
  async ({ context, query }) => {
    const { changes, scope } = await exportChanges(context, query);
    return reportFile(changes, scope);
  },
);
