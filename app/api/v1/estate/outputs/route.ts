import { listOutputLinks, outputLinkSchema } from "@/lib/estate/output-links";
import { pageOf, pageQuery, slicePage } from "@/lib/http/paging";
import { route } from "@/lib/http/route";

export const GET = route(
  { summary: "List which apps read whose outputs", query: pageQuery, response: pageOf(outputLinkSchema) },
  async ({ context, query }) => slicePage(await listOutputLinks(context), query),
);
