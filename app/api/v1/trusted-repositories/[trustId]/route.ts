import { trustChanges, trustJson } from "@/lib/access/ci/json";
import { changeTrust, distrustRepository } from "@/lib/access/ci/trust";
import { emptyAnswer } from "@/lib/server/routes/answer";
import { route } from "@/lib/server/routes/route";

export const PATCH = route(
  { summary: "Change what a repository's CI jobs may do", body: trustChanges, response: trustJson },
  ({ context, param, body }) => changeTrust(context, param("trustId"), body),
);

export const DELETE = route(
  { summary: "Stop trusting a repository's CI jobs", response: emptyAnswer },
  ({ context, param }) => distrustRepository(context, param("trustId")),
);
