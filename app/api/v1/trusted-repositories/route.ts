import { newTrust, trustJson } from "@/lib/access/ci/json";
import { listTrusted, trustRepository } from "@/lib/access/ci/trust";
import { pageOf, pageQuery, slicePage } from "@/lib/platform/http/paging";
import { route } from "@/lib/server/routes/route";

export const GET = route(
  { summary: "List the repositories whose CI jobs may sign in", query: pageQuery, response: pageOf(trustJson) },
  async ({ context, query }) => slicePage(await listTrusted(context), query),
);

export const POST = route(
  { summary: "Let a repository's CI jobs sign in", body: newTrust, status: 201, response: trustJson },
  ({ context, body }) => trustRepository(context, body),
);
