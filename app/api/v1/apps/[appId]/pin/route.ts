import * as z from "zod";
import { route } from "@/lib/server/routes/route";
import { setPinned } from "@/lib/state/browse/pins";

const response = z.object({ pinned: z.boolean() });

export const PUT = route({ summary: "Pin an app for yourself", response }, ({ context, param }) =>
  setPinned(context, param("appId"), true),
);

export const DELETE = route({ summary: "Unpin an app", response }, ({ context, param }) =>
  setPinned(context, param("appId"), false),
);
