import * as z from "zod";
import { offersDemoSignIn, signInToDemo } from "@/lib/access/auth/demo";
import { roles } from "@/lib/core/permissions/access";
import { authEndpoint, noSuchEndpoint } from "@/lib/server/routes/auth-endpoint";

export const POST = authEndpoint(async ({ visit, request, body, welcome }) => {
  if (!offersDemoSignIn(visit.runtime.settings, request.headers)) throw noSuchEndpoint();
  const { role } = await body(z.object({ role: z.enum(roles) }));
  return welcome(await signInToDemo(visit, role));
});
