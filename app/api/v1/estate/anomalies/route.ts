import * as z from "zod";
import { listAnomalies } from "@/lib/insight/estate/anomalies";
import { anomalySchema } from "@/lib/insight/estate/anomaly-model";
import { pageOf, pageQuery, slicePage } from "@/lib/platform/http/paging";
import { route } from "@/lib/server/routes/route";

const query = pageQuery.extend({ show: z.enum(["open", "dismissed"]).default("open") });

export const GET = route(
  { summary: "List what looks wrong, gravest first", query, response: pageOf(anomalySchema) },
  async ({ context, query }) =>
    slicePage(
      (await listAnomalies(context)).filter(({ dismissed }) => (dismissed === null) === (query.show === "open")),
      query,
    ),
);
