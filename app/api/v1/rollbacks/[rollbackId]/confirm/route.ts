import { route } from "@/lib/http/route";
import { rollbackJson, rollbackSchema } from "@/lib/rollback/json";
import { confirmRollback } from "@/lib/rollback/service";

export const POST = route(
  { summary: "Confirm a rollback as the second operator", response: rollbackSchema },
  async ({ context, param }) => rollbackJson(await confirmRollback(context, param("rollbackId"))),
);
