import { explainReview } from "@/lib/review/attribution/explain";
import { route } from "@/lib/server/routes/route";

export const GET = route({ summary: "Compare a state version with its plan", internal: true }, ({ context, param }) =>
  explainReview(context, param("versionId")),
);
