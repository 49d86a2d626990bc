import { eq } from "drizzle-orm";
import { audited } from "@/lib/access/acts/audited";
import { perform } from "@/lib/access/acts/authorize";
import { personSubject } from "@/lib/access/auth/actors";
import { peopleTransaction } from "@/lib/access/auth/people-transaction";
import { authSettings } from "@/lib/access/auth/settings";
import { users } from "@/lib/access/auth/tables";
import { ServiceError } from "@/lib/platform/process/errors";
import type { Context } from "@/lib/platform/runtime/context";
import type { Runtime } from "@/lib/platform/runtime/runtime";
import { enabledAdmins } from "./admins";
import { type IssuedLink, issueLink } from "./links";

/** A one-time link that creates the first admin, or nothing if there is one or only the provider makes them. */
export async function setupLink(runtime: Runtime): Promise<string | undefined> {
  const { passwords, oidc } = authSettings(runtime.settings);
  if (!passwords && oidc?.roles.some(({ role }) => role === "admin")) return undefined;
  return peopleTransaction(runtime, async (tx) => {
    if ((await enabledAdmins(tx, runtime.settings)).length > 0) return undefined;
    return (await issueLink(tx, runtime.settings, "set-up")).url;
  });
}

/** For the command on the server. It makes the account an enabled admin, and gives a link that signs in to it. */
export function recoverAdmin(context: Context, email: string): Promise<IssuedLink> {
  const { settings } = context.runtime;
  return perform(context, { permission: "admin", action: "user.recover", attempt: "recover an account" }, () =>
    peopleTransaction(context.runtime, async (tx) => {
      const [user] = await tx.select().from(users).where(eq(users.email, email.trim().toLowerCase()));
      if (!user) {
        const admins = (await enabledAdmins(tx, settings)).map((admin) => admin.email);
        if (admins.length > 0)
          throw new ServiceError("not-found", `No account has that email. The admins are ${admins.join(", ")}.`);
        const link = await issueLink(tx, settings, "set-up");
        return audited(
          tx,
          context,
          { action: "user.recover", phrase: "issued a link to set up the first admin" },
          link,
        );
      }
      await tx.update(users).set({ role: "admin", disabledAt: null }).where(eq(users.id, user.id));
      const link = await issueLink(tx, settings, "recovery", user.id);
      return audited(
        tx,
        context,
        {
          action: "user.recover",
          phrase: "issued a link that recovers {subject} as an admin",
          subject: personSubject(user),
          details: { "previous role": user.role, "was disabled": user.disabledAt !== null },
        },
        link,
      );
    }),
  );
}
