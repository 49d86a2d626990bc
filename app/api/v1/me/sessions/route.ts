import { sessionOf } from "@/lib/auth/sessions";
import { route } from "@/lib/http/route";
import { endOtherSessions } from "@/lib/people/account";

export const DELETE = route({ summary: "End your other sessions", internal: true }, async ({ context, request }) =>
  endOtherSessions(context, (await sessionOf(context.runtime, request.headers))?.id),
);
