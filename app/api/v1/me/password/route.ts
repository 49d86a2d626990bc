import { sessionOf } from "@/lib/access/auth/sessions";
import { changePassword, passwordChange } from "@/lib/admin/people/account";
import { emptyAnswer } from "@/lib/server/routes/answer";
import { route } from "@/lib/server/routes/route";

export const POST = route(
  {
    summary: "Change your password and end your other sessions",
    body: passwordChange,
    internal: true,
    response: emptyAnswer,
  },
  async ({ context, body, request }) =>
    changePassword(context, body, (await sessionOf(context.runtime, request.headers))?.id),
);
