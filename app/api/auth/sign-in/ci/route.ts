import { ciSignIn, signInJob } from "@/lib/access/ci/sign-in";
import { json } from "@/lib/platform/http/responses";
import { authEndpoint } from "@/lib/server/routes/auth-endpoint";

export const POST = authEndpoint(async ({ visit, body }) => json(await signInJob(visit, (await body(ciSignIn)).token)));
