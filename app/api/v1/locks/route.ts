import { pageOf, pageQuery, slicePage } from "@/lib/http/paging";
import { route } from "@/lib/http/route";
import { listLocks, lockSchema } from "@/lib/locks/service";

export const GET = route(
  { summary: "List held locks, oldest first", query: pageQuery, response: pageOf(lockSchema) },
  async ({ context, query }) => slicePage(await listLocks(context), query),
);
