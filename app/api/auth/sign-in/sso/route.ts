import * as z from "zod";
import { beginOidc } from "@/lib/access/auth/oidc";
import { json } from "@/lib/platform/http/responses";
import { authEndpoint } from "@/lib/server/routes/auth-endpoint";

/** The path rides in a cookie, which holds about 4 KB. */
const input = z.object({ next: z.string().max(1200).catch("/") });

export const POST = authEndpoint(async ({ visit, body }) => {
  const { url, cookies } = await beginOidc(visit.runtime, (await body(input)).next);
  const response = json({ url });
  for (const cookie of cookies) response.headers.append("set-cookie", cookie);
  return response;
});
