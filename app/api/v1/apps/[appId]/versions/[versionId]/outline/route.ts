import { viewModel } from "@/lib/server/routes/answer";
import { route } from "@/lib/server/routes/route";
import type { OutlineEntry } from "@/lib/state/browse/tree";
import { getOutline } from "@/lib/state/browse/version-page";

export const GET = route(
  { summary: "Every address in a version, for its tree", internal: true, view: viewModel<OutlineEntry[]>() },
  ({ context, param }) => getOutline(context, param("appId"), param("versionId")),
);
