import { graphViewSchema, planGraphQuery } from "@/lib/insight/graph/model";
import { getPlanGraph } from "@/lib/insight/graph/service";
import { route } from "@/lib/server/routes/route";

export const GET = route(
  { summary: "Get a plan's dependency graph, with its actions", query: planGraphQuery, response: graphViewSchema },
  async ({ context, param, query }) => (await getPlanGraph(context, param("planId"), query)).view,
);
