import { pageOf, pageQuery, slicePage } from "@/lib/platform/http/paging";
import {
  addDependency,
  dependencySchema,
  listDependencies,
  newDependency,
} from "@/lib/review/change-sets/dependencies";
import { route } from "@/lib/server/routes/route";

export const GET = route(
  {
    summary: "List Terragrunt's dependencies between apps, and those that were added",
    query: pageQuery,
    response: pageOf(dependencySchema),
  },
  async ({ context, query }) => slicePage(await listDependencies(context), query),
);

export const POST = route(
  { summary: "Have one app applied after another", body: newDependency, status: 201, response: dependencySchema },
  ({ context, body }) => addDependency(context, body),
);
