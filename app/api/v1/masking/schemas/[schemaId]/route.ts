import { removeSchema } from "@/lib/admin/masking/schemas";
import { emptyAnswer } from "@/lib/server/routes/answer";
import { route } from "@/lib/server/routes/route";

export const DELETE = route({ summary: "Remove a provider schema", response: emptyAnswer }, ({ context, param }) =>
  removeSchema(context, param("schemaId")),
);
