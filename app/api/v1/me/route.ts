import * as z from "zod";
import { grantJson, permissionName } from "@/lib/access/auth/schemas";
import { roles } from "@/lib/core/permissions/access";
import { route } from "@/lib/server/routes/route";

const response = z.object({
  kind: z
    .enum(["user", "token", "system", "anonymous"])
    .describe("A caller is a `user` or a `token`. A personal token has its owner's id and names."),
  id: z.string(),
  name: z.string(),
  displayName: z.string(),
  role: z.enum(roles).nullable(),
  grants: z.array(grantJson),
  scopes: z.array(permissionName),
});

export const GET = route({ summary: "Who the caller is, and what they may do", response }, async ({ context }) => {
  const { kind, id, name, displayName, role, grants, scopes } = context.actor;
  return { kind, id, name, displayName, role, grants, scopes };
});
