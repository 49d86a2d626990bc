import { reachSchema, secretInput } from "@/lib/admin/masking/model";
import { previewSecret } from "@/lib/admin/masking/secrets";
import { route } from "@/lib/server/routes/route";

export const POST = route(
  {
    summary: "Say how far a value's copies could be followed",
    body: secretInput.pick({ value: true }),
    response: reachSchema,
  },
  ({ context, body }) => previewSecret(context, body.value),
);
