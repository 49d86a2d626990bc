import { route } from "@/lib/http/route";
import { rebuildIndex } from "@/lib/operations/rebuild";
import { systemSchema } from "@/lib/operations/system";

export const POST = route(
  { summary: "Read every version from the bucket again; done when sync is idle", status: 202, response: systemSchema },
  ({ context }) => rebuildIndex(context),
);
