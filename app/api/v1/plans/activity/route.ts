import { plansActivity } from "@/lib/review/plans/list";
import { viewModel } from "@/lib/server/routes/answer";
import { route } from "@/lib/server/routes/route";

export const GET = route(
  { summary: "Whether any plan has changed", internal: true, view: viewModel<{ stamp: string }>() },
  ({ context }) => plansActivity(context),
);
