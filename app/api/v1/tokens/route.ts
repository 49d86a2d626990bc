import { createToken, issuedToken, listTokens, newToken, tokenJson } from "@/lib/access/auth/tokens";
import { pageOf, pageQuery, slicePage } from "@/lib/platform/http/paging";
import { route } from "@/lib/server/routes/route";

export const GET = route(
  { summary: "List tokens", query: pageQuery, response: pageOf(tokenJson) },
  async ({ context, query }) => slicePage(await listTokens(context), query),
);

export const POST = route(
  {
    summary: "Create a token, which is shown only in this answer",
    body: newToken,
    status: 201,
    response: issuedToken,
  },
  ({ context, body }) => createToken(context, body),
);
