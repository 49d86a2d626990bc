import { listUsers, personJson } from "@/lib/admin/people/directory";
import { createdUser, createUser, newUser } from "@/lib/admin/people/users";
import { pageOf, pageQuery, slicePage } from "@/lib/platform/http/paging";
import { route } from "@/lib/server/routes/route";

export const GET = route(
  { summary: "List people", query: pageQuery, response: pageOf(personJson) },
  async ({ context, query }) => slicePage(await listUsers(context), query),
);

export const POST = route(
  { summary: "Create an account, or invite someone", body: newUser, status: 201, response: createdUser },
  ({ context, body }) => createUser(context, body),
);
