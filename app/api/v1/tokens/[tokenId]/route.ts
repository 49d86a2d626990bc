import { revokeToken } from "@/lib/access/auth/tokens";
import { emptyAnswer } from "@/lib/server/routes/answer";
import { route } from "@/lib/server/routes/route";

export const DELETE = route({ summary: "Revoke a token", response: emptyAnswer }, ({ context, param }) =>
  revokeToken(context, param("tokenId")),
);
