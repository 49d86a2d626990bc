import { createGrant, heldGrant, listGrants, newGrant } from "@/lib/admin/people/grants";
import { pageOf, pageQuery, slicePage } from "@/lib/platform/http/paging";
import { route } from "@/lib/server/routes/route";

export const GET = route(
  { summary: "List grants", query: pageQuery, response: pageOf(heldGrant) },
  async ({ context, query }) => slicePage(await listGrants(context), query),
);

export const POST = route(
  { summary: "Grant a role on an app pattern", body: newGrant, status: 201, response: heldGrant },
  ({ context, body }) => createGrant(context, body),
);
