import { diffJson } from "@/lib/diff/json";
import { route } from "@/lib/http/route";
import { compareVersions, pairQuery } from "@/lib/versions/compare";

export const GET = route({ summary: "Compare two versions", query: pairQuery }, async ({ context, param, query }) =>
  diffJson(await compareVersions(context, param("appId"), query)),
);
