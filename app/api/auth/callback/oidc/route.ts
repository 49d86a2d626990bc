import { readOidcCallback } from "@/lib/access/auth/oidc";
import { sessionCookie } from "@/lib/access/auth/sessions";
import { recordSsoRefusal, signInWithIdentity } from "@/lib/access/auth/sso";
import { authEndpoint } from "@/lib/server/routes/auth-endpoint";

function redirect(location: string, cookies: string[]): Response {
  const headers = new Headers({ location, "cache-control": "no-store" });
  for (const cookie of cookies) headers.append("set-cookie", cookie);
  return new Response(null, { status: 303, headers });
}

export const GET = authEndpoint(async ({ visit, request }) => {
  const { next, cookies, ...answer } = await readOidcCallback(visit.runtime, request);
  if ("fault" in answer) await recordSsoRefusal(visit, answer);
  const outcome = "fault" in answer ? answer : await signInWithIdentity(visit, answer.identity);
  if ("fault" in outcome) return redirect(`/sign-in?${new URLSearchParams({ error: outcome.fault, next })}`, cookies);
  return redirect(next, [...cookies, await sessionCookie(visit.runtime, request.headers, outcome)]);
});
