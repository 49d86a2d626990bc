import { removeForge, replaceForgeToken } from "@/lib/review/forges/connections";
import { forgeChanges, forgeJson } from "@/lib/review/forges/json";
import { emptyAnswer } from "@/lib/server/routes/answer";
import { route } from "@/lib/server/routes/route";

export const PATCH = route(
  { summary: "Replace a forge's token", body: forgeChanges, response: forgeJson },
  ({ context, param, body }) => replaceForgeToken(context, param("forgeId"), body.token),
);

export const DELETE = route({ summary: "Remove a forge", response: emptyAnswer }, ({ context, param }) =>
  removeForge(context, param("forgeId")),
);
