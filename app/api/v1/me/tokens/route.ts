import { sessionOf } from "@/lib/access/auth/sessions";
import { issuedToken, tokenJson } from "@/lib/access/auth/tokens";
import { createOwnToken, listOwnTokens, newPersonalToken } from "@/lib/admin/people/personal-tokens";
import { pageOf, pageQuery, slicePage } from "@/lib/platform/http/paging";
import { route } from "@/lib/server/routes/route";

export const GET = route(
  { summary: "List your personal tokens", query: pageQuery, response: pageOf(tokenJson) },
  async ({ context, query }) => slicePage(await listOwnTokens(context), query),
);

export const POST = route(
  {
    summary: "Create a personal token, which is shown only in this answer",
    body: newPersonalToken,
    status: 201,
    response: issuedToken,
  },
  async ({ context, body, request }) =>
    createOwnToken(context, body, (await sessionOf(context.runtime, request.headers))?.method),
);
