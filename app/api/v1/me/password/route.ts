import { sessionOf } from "@/lib/auth/sessions";
import { route } from "@/lib/http/route";
import { changePassword, passwordChange } from "@/lib/people/account";

export const POST = route(
  { summary: "Change your password and end your other sessions", body: passwordChange, internal: true },
  async ({ context, body, request }) =>
    changePassword(context, body, (await sessionOf(context.runtime, request.headers))?.id),
);
