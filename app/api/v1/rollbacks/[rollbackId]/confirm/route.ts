import { route } from "@/lib/server/routes/route";
import { rollbackJson, rollbackSchema } from "@/lib/writes/rollback/json";
import { confirmRollback } from "@/lib/writes/rollback/service";

export const POST = route(
  { summary: "Confirm a rollback as the second operator", response: rollbackSchema },
  async ({ context, param }) => rollbackJson(await confirmRollback(context, param("rollbackId"))),
);
