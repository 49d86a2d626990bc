import { route } from "@/lib/http/route";
import { getSystemStatus, systemSchema } from "@/lib/operations/system";

export const GET = route(
  { summary: "The release, database, sources and index", response: systemSchema },
  ({ context }) => getSystemStatus(context),
);
