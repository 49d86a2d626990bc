import { setPinned } from "@/lib/apps/pins";
import { route } from "@/lib/http/route";

export const PUT = route({ summary: "Pin an app for yourself" }, ({ context, param }) =>
  setPinned(context, param("appId"), true),
);

export const DELETE = route({ summary: "Unpin an app" }, ({ context, param }) =>
  setPinned(context, param("appId"), false),
);
