import { inventorySchema, listUses, summariseUses } from "@/lib/estate/inventory";
import { route } from "@/lib/http/route";

export const GET = route(
  { summary: "Count Terraform versions, providers, resource types and modules", response: inventorySchema },
  async ({ context }) => summariseUses(await listUses(context)),
);
