import { pageOf, pageQuery, slicePage } from "@/lib/platform/http/paging";
import { route } from "@/lib/server/routes/route";
import { listLocks, lockSchema } from "@/lib/state/locks/service";

export const GET = route(
  { summary: "List held locks, oldest first", query: pageQuery, response: pageOf(lockSchema) },
  async ({ context, query }) => slicePage(await listLocks(context), query),
);
