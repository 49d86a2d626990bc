import { authEndpoint } from "@/lib/auth/endpoint";
import { sessionCookie, sessionOf, signOut } from "@/lib/auth/sessions";
import { json } from "@/lib/http/responses";

export const POST = authEndpoint(async ({ visit, request }) => {
  const session = await sessionOf(visit.runtime, request.headers);
  if (session) await signOut(visit, session);
  const response = json({});
  response.headers.append("set-cookie", await sessionCookie(visit.runtime, request.headers));
  return response;
});
