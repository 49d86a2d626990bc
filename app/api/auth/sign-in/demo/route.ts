import * as z from "zod";
import { roles } from "@/lib/auth/access";
import { offersDemoSignIn, signInToDemo } from "@/lib/auth/demo";
import { authEndpoint, noSuchEndpoint } from "@/lib/auth/endpoint";

export const POST = authEndpoint(async ({ visit, request, body, welcome }) => {
  if (!offersDemoSignIn(visit.runtime.settings, request.headers)) throw noSuchEndpoint();
  const { role } = await body(z.object({ role: z.enum(roles) }));
  return welcome(await signInToDemo(visit, role));
});
