import { secretInput } from "@/lib/admin/masking/model";
import { markAsSecret } from "@/lib/admin/masking/secrets";
import { emptyAnswer } from "@/lib/server/routes/answer";
import { route } from "@/lib/server/routes/route";

export const POST = route(
  { summary: "Mark a value as secret, and scrub it everywhere", body: secretInput, status: 202, response: emptyAnswer },
  ({ context, body }) => markAsSecret(context, body),
);
