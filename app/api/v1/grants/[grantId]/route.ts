import * as z from "zod";
import { deleteGrant } from "@/lib/admin/people/grants";
import { route } from "@/lib/server/routes/route";

export const DELETE = route({ summary: "Remove a grant", response: z.object({}) }, ({ context, param }) =>
  deleteGrant(context, param("grantId")),
);
