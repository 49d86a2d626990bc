import { sessionOf } from "@/lib/access/auth/sessions";
import { endOtherSessions } from "@/lib/admin/people/account";
import { emptyAnswer } from "@/lib/server/routes/answer";
import { route } from "@/lib/server/routes/route";

export const DELETE = route(
  { summary: "End your other sessions", internal: true, response: emptyAnswer },
  async ({ context, request }) => endOtherSessions(context, (await sessionOf(context.runtime, request.headers))?.id),
);
