import { sessionOf } from "@/lib/access/auth/sessions";
import { endOtherSessions } from "@/lib/admin/people/account";
import { route } from "@/lib/server/routes/route";

export const DELETE = route({ summary: "End your other sessions", internal: true }, async ({ context, request }) =>
  endOtherSessions(context, (await sessionOf(context.runtime, request.headers))?.id),
);
