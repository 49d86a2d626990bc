import { reportFilter } from "@/lib/insight/audit/filter";
import { changeReport, reportSchema } from "@/lib/insight/audit/report";
import { pageQuery } from "@/lib/platform/http/paging";
import { route } from "@/lib/server/routes/route";

const query = reportFilter.extend(pageQuery.shape);

export const GET = route(
  { summary: "List a period's state changes, unreviewed first", query, response: reportSchema },
  ({ context, query }) => changeReport(context, query),
);
