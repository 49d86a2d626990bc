/** An account keeps up with what the identity provider says of its owner. */
import { eq } from "drizzle-orm";
import type { AuditEvent } from "@/lib/access/audit/record";
import { readHandle } from "@/lib/core/people/handles";
import type { Transaction } from "@/lib/platform/db/database";
import { personSubject } from "./actors";
import type { Identity } from "./oidc";
import { emailAddress } from "./schemas";
import { type User, users } from "./tables";

export type Addresses = Pick<User, "email" | "emailVerified" | "aliases">;

/** A forge that is itself the provider, as GitLab and Gitea can be, gives the login as a profile page on its host. */
function forgeLogin({ issuer, profile }: Identity): string | undefined {
  const handle = typeof profile === "string" ? readHandle(profile) : undefined;
  return handle?.startsWith(`${new URL(issuer).host}/`) ? handle : undefined;
}

/** The address that is not the account's email stays as an alias, so plans under either are known to be theirs. */
export async function followedAddresses(tx: Transaction, user: Addresses, identity: Identity): Promise<Addresses> {
  const given = emailAddress.safeParse(identity.email).data ?? user.email;
  const vouched = identity.emailVerified && emailAddress.safeParse(identity.email).success;
  const taken = given !== user.email && (await tx.$count(users, eq(users.email, given))) > 0;
  // A verified address is never given up for one that is only claimed.
  const email = !taken && (vouched || !user.emailVerified) ? given : user.email;
  const known = [...user.aliases, user.email, taken && !vouched ? undefined : given, forgeLogin(identity)];
  return {
    email,
    emailVerified: user.emailVerified || (vouched && email === given),
    aliases: [...new Set(known)].filter((alias): alias is string => alias !== undefined && alias !== email),
  };
}

export function addressChange(before: Addresses, after: Addresses & Pick<User, "id">): AuditEvent[] {
  const subject = personSubject(after);
  if (after.email !== before.email) {
    const phrase = "brought the new address {subject} from the identity provider";
    return [{ action: "user.email", phrase, subject, details: { from: before.email, to: after.email } }];
  }
  const added = after.aliases.filter((alias) => !before.aliases.includes(alias)).join(", ");
  const phrase = "brought another address or login from the identity provider";
  return added ? [{ action: "user.aliases", phrase, subject, details: { added } }] : [];
}
