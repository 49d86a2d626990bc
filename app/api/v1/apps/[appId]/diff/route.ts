import { diffJson } from "@/lib/core/report/json";
import { diffSchema } from "@/lib/core/report/schemas";
import { route } from "@/lib/server/routes/route";
import { compareVersions, pairQuery } from "@/lib/state/browse/compare";

export const GET = route(
  { summary: "Compare two versions", query: pairQuery, response: diffSchema },
  async ({ context, param, query }) => diffJson(await compareVersions(context, param("appId"), query)),
);
