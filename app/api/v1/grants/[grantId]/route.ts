import { deleteGrant } from "@/lib/admin/people/grants";
import { emptyAnswer } from "@/lib/server/routes/answer";
import { route } from "@/lib/server/routes/route";

export const DELETE = route({ summary: "Remove a grant", response: emptyAnswer }, ({ context, param }) =>
  deleteGrant(context, param("grantId")),
);
