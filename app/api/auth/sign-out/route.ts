import { sessionCookie, sessionOf, signOut } from "@/lib/access/auth/sessions";
import { json } from "@/lib/platform/http/responses";
import { authEndpoint } from "@/lib/server/routes/auth-endpoint";

export const POST = authEndpoint(async ({ visit, request }) => {
  const session = await sessionOf(visit.runtime, request.headers);
  if (session) await signOut(visit, session);
  const response = json({});
  response.headers.append("set-cookie", await sessionCookie(visit.runtime, request.headers));
  return response;
});
