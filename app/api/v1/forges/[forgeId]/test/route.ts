import { testForge } from "@/lib/review/forges/connections";
import { forgeTestJson } from "@/lib/review/forges/json";
import { route } from "@/lib/server/routes/route";

export const POST = route(
  { summary: "Test a forge's address and token", response: forgeTestJson },
  ({ context, param }) => testForge(context, param("forgeId")),
);
