import { periodFilter } from "@/lib/audit/filter";
import { changeReport, reportSchema } from "@/lib/audit/report";
import { pageQuery } from "@/lib/http/paging";
import { route } from "@/lib/http/route";

const query = periodFilter.extend(pageQuery.shape);

export const GET = route(
  { summary: "List a period's state changes, unreviewed first", query, response: reportSchema },
  ({ context, query }) => changeReport(context, query),
);
