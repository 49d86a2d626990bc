import { getSystemStatus, systemSchema } from "@/lib/admin/operations/system";
import { route } from "@/lib/server/routes/route";

export const GET = route(
  { summary: "The release, database, sources and index", response: systemSchema },
  ({ context }) => getSystemStatus(context),
);
