import * as z from "zod";
import { listAnomalies } from "@/lib/estate/anomalies";
import { anomalySchema } from "@/lib/estate/anomaly-model";
import { pageOf, pageQuery, slicePage } from "@/lib/http/paging";
import { route } from "@/lib/http/route";

const query = pageQuery.extend({ show: z.enum(["open", "dismissed"]).default("open") });

export const GET = route(
  { summary: "List what looks wrong, gravest first", query, response: pageOf(anomalySchema) },
  async ({ context, query }) =>
    slicePage(
      (await listAnomalies(context)).filter(({ dismissed }) => (dismissed === null) === (query.show === "open")),
      query,
    ),
);
