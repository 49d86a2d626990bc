import { route } from "@/lib/server/routes/route";
import { rollbackJson, rollbackSchema } from "@/lib/writes/rollback/json";
import { getRollback } from "@/lib/writes/rollback/service";

export const GET = route({ summary: "Get a rollback", response: rollbackSchema }, async ({ context, param }) =>
  rollbackJson((await getRollback(context, param("rollbackId"))).rollback),
);
