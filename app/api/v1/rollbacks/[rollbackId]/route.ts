import { route } from "@/lib/http/route";
import { rollbackJson, rollbackSchema } from "@/lib/rollback/json";
import { getRollback } from "@/lib/rollback/service";

export const GET = route({ summary: "Get a rollback", response: rollbackSchema }, async ({ context, param }) =>
  rollbackJson((await getRollback(context, param("rollbackId"))).rollback),
);
