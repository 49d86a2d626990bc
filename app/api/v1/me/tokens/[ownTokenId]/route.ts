import { revokeOwnToken } from "@/lib/admin/people/personal-tokens";
import { emptyAnswer } from "@/lib/server/routes/answer";
import { route } from "@/lib/server/routes/route";

export const DELETE = route(
  { summary: "Revoke one of your personal tokens", response: emptyAnswer },
  ({ context, param }) => revokeOwnToken(context, param("ownTokenId")),
);
