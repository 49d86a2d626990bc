/** From an identity that the provider vouches for to an account and a session. */

import { and, eq, or } from "drizzle-orm";
import { type AuditEvent, recordAudit } from "@/lib/access/audit/record";
import { among } from "@/lib/platform/db/columns";
import type { Transaction } from "@/lib/platform/db/database";
import { randomId } from "@/lib/platform/runtime/ids";
import type { Settings } from "@/lib/platform/settings/settings";
import { namedActor, personSubject } from "./actors";
import { type Addresses, addressChange, followedAddresses } from "./follow-provider";
import type { Identity } from "./oidc";
import { peopleTransaction } from "./people-transaction";
import { recordRefusedCredential, type Visit } from "./refused-credentials";
import { emailAddress, personName } from "./schemas";
import { type SignedIn, startSession } from "./sessions";
import { EVERYONE, grantedGroups, roleOf } from "./settings";
import type { SsoFault } from "./sso-faults";
import { accountLinks, accounts, grants, type User, users } from "./tables";

type Groups = Pick<User, "groups" | "withheldGroups">;
type Person = Pick<User, "id" | "name" | "role" | "scopes" | "localGroups" | "disabledAt"> & Addresses & Groups;

interface Refusal {
  fault: SsoFault;
  email?: string;
  user?: Person;
}

interface Match {
  user: Person;
  by: "subject" | "email" | "nothing";
}

async function matchAccount(tx: Transaction, identity: Identity): Promise<Match | Refusal> {
  const atIssuer = eq(accounts.providerId, identity.issuer);
  const [known] = await tx
    .select({ user: users })
    .from(accounts)
    .innerJoin(users, eq(users.id, accounts.userId))
    .where(and(atIssuer, eq(accounts.accountId, identity.subject)));
  if (known) return { user: known.user, by: "subject" };

  const email = emailAddress.safeParse(identity.email).data;
  if (!email) return { fault: "no-email" };
  const [user] = await tx.select().from(users).where(eq(users.email, email));
  if (!user) {
    const name = personName.safeParse(identity.name).data ?? email;
    const addresses = { email, emailVerified: false, aliases: [] };
    const groups = { groups: [], withheldGroups: null, localGroups: [] };
    return {
      user: { id: randomId(), ...addresses, ...groups, name, role: null, scopes: [], disabledAt: null },
      by: "nothing",
    };
  }
  // Both sides must be verified, or someone could claim an address first and wait for its owner to arrive.
  if (!identity.emailVerified || !user.emailVerified) return { fault: "unverified", user };
  if ((await tx.$count(accounts, and(atIssuer, eq(accounts.userId, user.id)))) > 0) return { fault: "taken", user };
  return { user, by: "email" };
}

async function hasAccess(tx: Transaction, settings: Settings, user: Person): Promise<boolean> {
  if (roleOf(settings, user) || user.scopes.includes("audit")) return true;
  const own = and(eq(grants.holderKind, "user"), eq(grants.holder, user.id));
  const byGroup = and(
    eq(grants.holderKind, "group"),
    among(grants.holder, grantedGroups(settings, [...user.groups, ...user.localGroups])),
  );
  return (await tx.$count(grants, or(own, byGroup))) > 0;
}

/** Groups that the provider does not list give nothing until it does, but nobody is said to have left them. */
function followedGroups({ groups, withheldGroups }: Groups, given: Identity["groups"]): Groups {
  if (typeof given === "string") return { groups: [EVERYONE], withheldGroups: withheldGroups ?? groups };
  return { groups: [...new Set([EVERYONE, ...given])].sort(), withheldGroups: null };
}

function groupChange(settings: Settings, before: Person, after: Person, given: Identity["groups"]): AuditEvent[] {
  const missing = (from: string[], within: string[]): string | undefined =>
    from.filter((group) => group !== EVERYONE && !within.includes(group)).join(", ") || undefined;
  // Names that hold commas, as LDAP's do, cannot be read back from a list in words.
  const groupsJson = [...(before.withheldGroups ?? before.groups), ...after.groups].some((group) => group.includes(","))
    ? JSON.stringify(after.groups)
    : undefined;
  const event = (phrase: string, details: Record<string, string | undefined>): AuditEvent[] => [
    {
      action: "user.groups",
      phrase,
      subject: personSubject(after),
      details: { ...details, role: roleOf(settings, after), groupsJson },
    },
  ];
  const known = before.withheldGroups ?? before.groups;
  if (typeof given === "string") {
    const details = { reason: given, suspended: missing(known, []) };
    return before.withheldGroups ? [] : event("brought no list of groups from the identity provider", details);
  }
  const change = { joined: missing(after.groups, known), left: missing(known, after.groups) };
  if (before.withheldGroups) return event("brought a list of groups from the identity provider again", change);
  return change.joined || change.left ? event("brought different groups from the identity provider", change) : [];
}

async function admit(tx: Transaction, visit: Visit, identity: Identity): Promise<SignedIn | Refusal> {
  const { settings } = visit.runtime;
  const match = await matchAccount(tx, identity);
  if ("fault" in match) return match;
  if (match.user.disabledAt) return { fault: "disabled", user: match.user };
  const addresses = await followedAddresses(tx, match.user, identity);
  const groups = followedGroups(match.user, identity.groups);
  const user = { ...match.user, ...addresses, ...groups };
  const events = [...addressChange(match.user, user), ...groupChange(settings, match.user, user, identity.groups)];
  const allowed = await hasAccess(tx, settings, user);
  const fault = typeof identity.groups === "string" ? identity.groups : "no-access";
  if (!allowed && match.by === "nothing") return { fault, email: user.email };
  if (!allowed && match.by === "email") return { fault, user };

  if (match.by === "nothing") await tx.insert(users).values(user);
  await tx
    .update(users)
    .set({ ...groups, ...addresses })
    .where(eq(users.id, user.id));
  if (!allowed) {
    // The loss of groups still commits, which takes their access from the person's other sessions too.
    await recordAudit(tx, { ...visit, actor: namedActor(user) }, events);
    return { fault, user };
  }
  if (match.by !== "subject") {
    await tx.insert(accounts).values({ userId: user.id, providerId: identity.issuer, accountId: identity.subject });
    await tx.delete(accountLinks).where(eq(accountLinks.userId, user.id));
    const created = match.by === "nothing";
    events.unshift({
      action: created ? "user.create" : "user.link",
      phrase: created ? "got the account {subject} through single sign-on" : "linked {subject} to single sign-on",
      subject: personSubject(user),
      details: { issuer: identity.issuer, subject: identity.subject },
    });
  }
  return startSession(tx, visit, user, "sso", events);
}

export async function recordSsoRefusal(visit: Visit, { fault, email, user }: Refusal): Promise<void> {
  const subject = user ? personSubject(user) : email ? { label: email } : undefined;
  await recordRefusedCredential(visit, {
    action: "session.sign-in",
    phrase: subject ? "failed to sign in as {subject} with single sign-on" : "failed to sign in with single sign-on",
    subject,
    details: { reason: fault },
  });
}

/** There is no open sign-up: a newcomer gets an account only if one of their groups has a role or a grant. */
export async function signInWithIdentity(visit: Visit, identity: Identity): Promise<SignedIn | { fault: SsoFault }> {
  const outcome = await peopleTransaction(visit.runtime, (tx) => admit(tx, visit, identity));
  if (!("fault" in outcome)) return outcome;
  await recordSsoRefusal(visit, outcome);
  return { fault: outcome.fault };
}
