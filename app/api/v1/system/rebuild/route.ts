import { rebuildIndex } from "@/lib/admin/operations/rebuild";
import { systemSchema } from "@/lib/admin/operations/system";
import { route } from "@/lib/server/routes/route";

export const POST = route(
  { summary: "Read every version from the bucket again; done when sync is idle", status: 202, response: systemSchema },
  ({ context }) => rebuildIndex(context),
);
