import * as z from "zod";
import { graphQuery, graphViewSchema } from "@/lib/graph/model";
import { getAppGraph } from "@/lib/graph/service";
import { route } from "@/lib/http/route";

const query = graphQuery.extend({ version: z.string().optional().describe("Default: the head.") });

export const GET = route(
  { summary: "Get an app's dependency graph", query, response: graphViewSchema },
  ({ context, param, query }) => getAppGraph(context, param("appId"), query),
);
