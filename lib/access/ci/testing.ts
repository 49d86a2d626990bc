import { actorOfToken } from "@/lib/access/auth/authenticate";
import type { Context } from "@/lib/platform/runtime/context";
import { signInJob } from "./sign-in";

/** `sign` makes the CI service's token for an audience. */
export async function signedInJob(visit: Context, sign: (audience: string) => Promise<string>): Promise<Context> {
  const { token } = await signInJob(visit, await sign(visit.runtime.settings.url));
  const actor = await actorOfToken(visit.runtime, token);
  if (!actor) throw new Error("The job's token was refused.");
  return { ...visit, actor };
}
