import { appWithHealthSchema, getAppWithHealth } from "@/lib/insight/health/service";
import { route } from "@/lib/server/routes/route";

export const GET = route({ summary: "One app", response: appWithHealthSchema }, ({ context, param }) =>
  getAppWithHealth(context, param("appId")),
);
