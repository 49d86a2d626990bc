import { route } from "@/lib/http/route";
import { rollbackJson, rollbackSchema } from "@/lib/rollback/json";
import { cancelRollback } from "@/lib/rollback/service";

export const POST = route(
  { summary: "Cancel a rollback that awaits a second operator", response: rollbackSchema },
  async ({ context, param }) => rollbackJson(await cancelRollback(context, param("rollbackId"))),
);
