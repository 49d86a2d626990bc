import type { Audited } from "@/lib/access/acts/audited";
import type { Act } from "@/lib/access/acts/authorize";
import { perform } from "@/lib/access/acts/authorize";
import { actorOfToken, originOf } from "@/lib/access/auth/authenticate";
import { ServiceError } from "@/lib/platform/process/errors";
import type { Context } from "@/lib/platform/runtime/context";
import type { Runtime } from "@/lib/platform/runtime/runtime";
import { applyOfCredential } from "@/lib/review/gate/credential";
import type { Apply } from "@/lib/review/gate/tables";
import type { AppAtKey } from "@/lib/state/apps/naming";

export interface Caller extends Context {
  /** Set when the password is the credential of one `statehouse plan apply`. */
  apply?: Apply;
}

function credentialIn(headers: Headers): string | undefined {
  const [, scheme, value] = /^(Basic|Bearer) +(\S+)$/i.exec(headers.get("authorization") ?? "") ?? [];
  if (!value || scheme?.toLowerCase() === "bearer") return value;
  return /:(.+)/s.exec(Buffer.from(value, "base64").toString())?.[1]?.trim();
}

/** Cookies are never read: a signed-in browser must not be able to reach raw state. */
export async function identify(runtime: Runtime, headers: Headers): Promise<Caller> {
  const credential = credentialIn(headers);
  const origin = originOf(headers);
  if (credential) {
    // Tried first, since whatever is not a token is audited as a bad one.
    const applying = await applyOfCredential(runtime, credential);
    const actor = applying?.actor ?? (await actorOfToken(runtime, credential, origin));
    if (actor) return { runtime, origin, actor, apply: applying?.apply };
  }
  throw new ServiceError(
    "unauthenticated",
    "Set any `username` in the backend block, and a token in TF_HTTP_PASSWORD.",
  );
}

/** `perform`, where an apply's credential opens only the state that its plan is for. */
export function performOn<T>(
  caller: Caller,
  app: AppAtKey,
  act: Omit<Act, "app">,
  work: () => Promise<Audited<T>>,
): Promise<T> {
  const forAnotherApp = caller.apply !== undefined && caller.apply.appId !== app.id;
  if (!forAnotherApp) return perform(caller, { ...act, app }, work);
  return perform(caller, { ...act, app, auditsOwnRefusals: undefined }, () => {
    throw new ServiceError("forbidden", "This credential is for the apply of another app.");
  });
}
