import { removeDependency } from "@/lib/review/change-sets/dependencies";
import { emptyAnswer } from "@/lib/server/routes/answer";
import { route } from "@/lib/server/routes/route";

export const DELETE = route(
  { summary: "Remove a dependency that was added", response: emptyAnswer },
  ({ context, param }) => removeDependency(context, param("dependencyId")),
);
