import { overviewSchema } from "@/lib/admin/masking/model";
import { getMaskingOverview } from "@/lib/admin/masking/overview";
import { route } from "@/lib/server/routes/route";

export const GET = route(
  { summary: "List masking rules and provider schemas", response: overviewSchema },
  ({ context }) => getMaskingOverview(context),
);
