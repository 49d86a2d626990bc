import { inventorySchema, listUses, summariseUses } from "@/lib/insight/estate/inventory";
import { route } from "@/lib/server/routes/route";

export const GET = route(
  { summary: "Count Terraform versions, providers, resource types and modules", response: inventorySchema },
  async ({ context }) => summariseUses(await listUses(context)),
);
