import { route } from "@/lib/http/route";
import { getOutline } from "@/lib/versions/browse";

export const GET = route(
  { summary: "Every address in a version, for its tree", internal: true },
  ({ context, param }) => getOutline(context, param("appId"), param("versionId")),
);
