import * as z from "zod";
import { route } from "@/lib/http/route";
import { deleteGrant } from "@/lib/people/grants";

export const DELETE = route({ summary: "Remove a grant", response: z.object({}) }, ({ context, param }) =>
  deleteGrant(context, param("grantId")),
);
