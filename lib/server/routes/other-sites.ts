import { recordRefusal } from "@/lib/access/acts/authorize";
import { recordRefusedCredential, type Visit } from "@/lib/access/auth/refused-credentials";
import type { Context } from "@/lib/platform/runtime/context";
import { checkOrigin } from "./origin";

/** The path is left out of the entry, since it may name an app that a reader may not see. */
const ACT = { action: "session.cross-origin", attempt: "make a change from another site" };

/** Throws for a request from another site, and audits it. */
export async function refuseOtherSites(caller: Context | Visit, { headers }: Request): Promise<void> {
  try {
    checkOrigin(caller.runtime.settings, headers);
  } catch (error) {
    if ("actor" in caller)
      await recordRefusal(
        caller,
        ACT,
        `The request came from ${headers.get("origin")?.slice(0, 200) ?? "another site"}.`,
      );
    else await recordRefusedCredential(caller, { action: ACT.action, phrase: `tried to ${ACT.attempt}` });
    throw error;
  }
}
