import { route } from "@/lib/server/routes/route";
import { appJson, appSchema } from "@/lib/state/apps/json";
import { getAppDetail } from "@/lib/state/apps/service";

export const GET = route({ summary: "One app", response: appSchema }, async ({ context, param }) =>
  appJson(await getAppDetail(context, param("appId"))),
);
