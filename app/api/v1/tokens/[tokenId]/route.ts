import * as z from "zod";
import { revokeToken } from "@/lib/access/auth/tokens";
import { route } from "@/lib/server/routes/route";

export const DELETE = route({ summary: "Revoke a token", response: z.object({}) }, ({ context, param }) =>
  revokeToken(context, param("tokenId")),
);
