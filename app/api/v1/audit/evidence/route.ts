import { reportFilter } from "@/lib/insight/audit/filter";
import { downloadEvidence } from "@/lib/insight/evidence/download";
import { route } from "@/lib/server/routes/route";

export const GET = route(
  {
    summary: "Download a period's evidence for an audit, as a zip file",
    query: reportFilter,
    file: ["application/zip"],
  },
  ({ context, query }) => downloadEvidence(context, query),
);
