import { route } from "@/lib/server/routes/route";
import { getOutline } from "@/lib/state/browse/version-page";

export const GET = route(
  { summary: "Every address in a version, for its tree", internal: true },
  ({ context, param }) => getOutline(context, param("appId"), param("versionId")),
);
