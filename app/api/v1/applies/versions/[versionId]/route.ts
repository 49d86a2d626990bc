import type { ExplainedReview } from "@/lib/review/attribution/explain";
import { explainReview } from "@/lib/review/attribution/explain";
import { viewModel } from "@/lib/server/routes/answer";
import { route } from "@/lib/server/routes/route";

export const GET = route(
  { summary: "Compare a state version with its plan", internal: true, view: viewModel<ExplainedReview>() },
  ({ context, param }) => explainReview(context, param("versionId")),
);
