import * as z from "zod";
import { graphQuery, graphViewSchema } from "@/lib/insight/graph/model";
import { getAppGraph } from "@/lib/insight/graph/service";
import { route } from "@/lib/server/routes/route";

const query = graphQuery.extend({ version: z.string().optional().describe("Default: the head.") });

export const GET = route(
  { summary: "Get an app's dependency graph", query, response: graphViewSchema },
  ({ context, param, query }) => getAppGraph(context, param("appId"), query),
);
