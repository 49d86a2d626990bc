import * as z from "zod";
import { pageOf, pageQuery, slicePage } from "@/lib/platform/http/paging";
import { route } from "@/lib/server/routes/route";
import { APP_NAMED } from "@/lib/state/apps/named";
import { rollbackJson, rollbackSchema } from "@/lib/writes/rollback/json";
import { listRollbacks } from "@/lib/writes/rollback/service";

const query = pageQuery.extend({
  app: z.string().optional().describe(APP_NAMED),
  open: z.stringbool().optional().describe("Only those that are unsettled or can still be confirmed."),
  idempotencyKey: z.string().optional().describe("Only the caller's own request with this `Idempotency-Key`."),
});

export const GET = route(
  { summary: "List rollbacks, newest first", query, response: pageOf(rollbackSchema) },
  async ({ context, query }) => slicePage((await listRollbacks(context, query)).map(rollbackJson), query),
);
