import { plansActivity } from "@/lib/review/plans/list";
import { route } from "@/lib/server/routes/route";

export const GET = route({ summary: "Whether any plan has changed", internal: true }, ({ context }) =>
  plansActivity(context),
);
