import { route } from "@/lib/server/routes/route";
import { setPinned } from "@/lib/state/browse/pins";

export const PUT = route({ summary: "Pin an app for yourself" }, ({ context, param }) =>
  setPinned(context, param("appId"), true),
);

export const DELETE = route({ summary: "Unpin an app" }, ({ context, param }) =>
  setPinned(context, param("appId"), false),
);
