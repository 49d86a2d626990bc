import { route } from "@/lib/server/routes/route";
import { rollbackJson, rollbackSchema } from "@/lib/writes/rollback/json";
import { cancelRollback } from "@/lib/writes/rollback/service";

export const POST = route(
  { summary: "Cancel a rollback that awaits a second operator", response: rollbackSchema },
  async ({ context, param }) => rollbackJson(await cancelRollback(context, param("rollbackId"))),
);
