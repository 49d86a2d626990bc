import { pageOf, pageQuery, slicePage } from "@/lib/platform/http/paging";
import { connectForge, listForges } from "@/lib/review/forges/connections";
import { forgeJson, newForge } from "@/lib/review/forges/json";
import { route } from "@/lib/server/routes/route";

export const GET = route(
  { summary: "List the connected forges", query: pageQuery, response: pageOf(forgeJson) },
  async ({ context, query }) => slicePage(await listForges(context), query),
);

export const POST = route(
  { summary: "Connect a forge", body: newForge, status: 201, response: forgeJson },
  ({ context, body }) => connectForge(context, body),
);
