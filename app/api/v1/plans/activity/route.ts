import { route } from "@/lib/http/route";
import { plansActivity } from "@/lib/plans/list";

export const GET = route({ summary: "Whether any plan has changed", internal: true }, ({ context }) =>
  plansActivity(context),
);
