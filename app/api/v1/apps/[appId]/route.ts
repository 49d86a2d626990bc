import { appJson, appSchema } from "@/lib/apps/json";
import { getAppDetail } from "@/lib/apps/service";
import { route } from "@/lib/http/route";

export const GET = route({ summary: "One app", response: appSchema }, async ({ context, param }) =>
  appJson(await getAppDetail(context, param("appId"))),
);
