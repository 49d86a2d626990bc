import { type Act, authorize, recordRefusal } from "@/lib/access/acts/authorize";
import { actorOfToken, originOf } from "@/lib/access/auth/authenticate";
import { ServiceError } from "@/lib/platform/process/errors";
import type { Context } from "@/lib/platform/runtime/context";
import type { Runtime } from "@/lib/platform/runtime/runtime";
import { applyOfCredential } from "@/lib/review/gate/credential";
import type { Apply } from "@/lib/review/gate/tables";
import type { Place } from "@/lib/state/sync/place";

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

/** An apply's credential opens only the state that its plan is for. */
export async function permit(caller: Caller, place: Place, act: Omit<Act, "app">): Promise<void> {
  await authorize(caller, { ...act, app: place });
  if (!caller.apply || caller.apply.appId === place.id) return;
  const reason = "This credential is for the apply of another app.";
  await recordRefusal(caller, { ...act, app: place }, reason);
  throw new ServiceError("forbidden", reason);
}
