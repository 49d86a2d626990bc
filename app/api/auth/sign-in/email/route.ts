import { authEndpoint } from "@/lib/auth/endpoint";
import { credentials, signInWithPassword } from "@/lib/auth/passwords";

export const POST = authEndpoint(async ({ visit, body, welcome }) =>
  welcome(await signInWithPassword(visit, await body(credentials))),
);
