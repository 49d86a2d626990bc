import { explainReview } from "@/lib/applies/explain";
import { route } from "@/lib/http/route";

export const GET = route({ summary: "Compare a state version with its plan", internal: true }, ({ context, param }) =>
  explainReview(context, param("versionId")),
);
