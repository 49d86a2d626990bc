import * as z from "zod";
import { route } from "@/lib/http/route";
import { revokeToken } from "@/lib/tokens/service";

export const DELETE = route({ summary: "Revoke a token", response: z.object({}) }, ({ context, param }) =>
  revokeToken(context, param("tokenId")),
);
