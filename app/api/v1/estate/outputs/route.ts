import { listOutputLinks, outputLinkSchema } from "@/lib/insight/estate/output-links";
import { pageOf, pageQuery, slicePage } from "@/lib/platform/http/paging";
import { route } from "@/lib/server/routes/route";

export const GET = route(
  { summary: "List which apps read whose outputs", query: pageQuery, response: pageOf(outputLinkSchema) },
  async ({ context, query }) => slicePage(await listOutputLinks(context), query),
);
