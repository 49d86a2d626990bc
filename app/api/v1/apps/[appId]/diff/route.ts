import { diffJson } from "@/lib/core/report/json";
import { route } from "@/lib/server/routes/route";
import { compareVersions, pairQuery } from "@/lib/state/browse/compare";

export const GET = route({ summary: "Compare two versions", query: pairQuery }, async ({ context, param, query }) =>
  diffJson(await compareVersions(context, param("appId"), query)),
);
