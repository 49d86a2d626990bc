import { credentials, signInWithPassword } from "@/lib/access/auth/passwords";
import { authEndpoint } from "@/lib/server/routes/auth-endpoint";

export const POST = authEndpoint(async ({ visit, body, welcome }) =>
  welcome(await signInWithPassword(visit, await body(credentials))),
);
