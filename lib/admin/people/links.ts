/** One-time links: the first admin's set-up, invitations, resets and recovery. */

import { hashPassword } from "better-auth/crypto";
import { and, eq, gt, lte, or } from "drizzle-orm";
import * as z from "zod";
import type { AuditEvent } from "@/lib/access/audit/record";
import { personSubject } from "@/lib/access/auth/actors";
import { attemptOf, forgetFailures } from "@/lib/access/auth/attempts";
import { newPassword, storePassword } from "@/lib/access/auth/passwords";
import { peopleTransaction } from "@/lib/access/auth/people-transaction";
import { recordRefusedCredential, type Visit } from "@/lib/access/auth/refused-credentials";
import { emailAddress, personName } from "@/lib/access/auth/schemas";
import { hashSecret, randomSecret } from "@/lib/access/auth/secrets";
import { type SignedIn, startSession } from "@/lib/access/auth/sessions";
import { authSettings } from "@/lib/access/auth/settings";
import { accountLinks, type LinkPurpose, sessions, type User, users } from "@/lib/access/auth/tables";
import { HOUR_MS } from "@/lib/core/time/units";
import type { Transaction } from "@/lib/platform/db/database";
import { ServiceError } from "@/lib/platform/process/errors";
import { randomId } from "@/lib/platform/runtime/ids";
import type { Runtime } from "@/lib/platform/runtime/runtime";
import type { Settings } from "@/lib/platform/settings/settings";
import { enabledAdmins } from "./admins";

const purposes: Record<LinkPurpose, { page: string; hours: number; phrase: string }> = {
  "set-up": { page: "set-up", hours: 24, phrase: "set up the first admin account, {subject}" },
  invitation: { page: "invitation", hours: 7 * 24, phrase: "accepted the invitation for {subject}" },
  reset: { page: "reset", hours: 24, phrase: "chose a new password for {subject}" },
  recovery: { page: "reset", hours: 1, phrase: "recovered the account {subject}" },
};

export const issuedLink = z.object({ url: z.string(), expiresAt: z.string() });
export type IssuedLink = z.infer<typeof issuedLink>;

export const mailed = z.boolean().optional().describe("True if a mail to them has been queued.");

export const linkAnswers = z.object({
  token: z.string(),
  email: emailAddress.optional(),
  name: personName.optional(),
  password: newPassword.optional(),
});

type LinkAnswers = z.infer<typeof linkAnswers>;

export interface OpenLink {
  purpose: LinkPurpose;
  /** Null for the set-up link. */
  user: User | null;
}

/** It replaces the person's earlier links. Set-up links stand side by side, since each replica prints its own. */
export async function issueLink(
  tx: Transaction,
  settings: Settings,
  purpose: LinkPurpose,
  userId?: string,
): Promise<IssuedLink> {
  const { page, hours } = purposes[purpose];
  const secret = randomSecret();
  const expiresAt = new Date(Date.now() + hours * HOUR_MS);
  const replaced = userId === undefined ? undefined : eq(accountLinks.userId, userId);
  await tx.delete(accountLinks).where(or(lte(accountLinks.expiresAt, new Date()), replaced));
  await tx.insert(accountLinks).values({ hash: hashSecret(secret), purpose, userId, expiresAt });
  return { url: `${settings.url}/${page}?token=${secret}`, expiresAt: expiresAt.toISOString() };
}

async function findLink(tx: Transaction, settings: Settings, secret: string): Promise<OpenLink | undefined> {
  const [link] = await tx
    .select({ purpose: accountLinks.purpose, user: users })
    .from(accountLinks)
    .leftJoin(users, eq(users.id, accountLinks.userId))
    .where(and(eq(accountLinks.hash, hashSecret(secret)), gt(accountLinks.expiresAt, new Date())));
  if (!link || link.user?.disabledAt) return undefined;
  if (link.purpose === "set-up") return (await enabledAdmins(tx, settings)).length === 0 ? link : undefined;
  return link.purpose === "recovery" || authSettings(settings).passwords ? link : undefined;
}

/** Looking does not spend a link, so a chat program's preview does no harm. */
export function readLink(runtime: Runtime, secret: string): Promise<OpenLink | undefined> {
  return runtime.db.transaction((tx) => findLink(tx, runtime.settings, secret));
}

async function createFirstAdmin(tx: Transaction, { email, name }: LinkAnswers): Promise<User> {
  if (!email || !name) throw new ServiceError("invalid", "Give the admin's name and email.");
  const [user] = await tx
    .insert(users)
    .values({ id: randomId(), email, name, emailVerified: true, role: "admin" })
    .onConflictDoNothing()
    .returning();
  if (!user) throw new ServiceError("conflict", "An account with this email already exists. Use another address.");
  await tx.delete(accountLinks).where(eq(accountLinks.purpose, "set-up"));
  return user;
}

async function refuseLink(visit: Visit): Promise<never> {
  const phrase = "presented a one-time link that is used, expired or unknown";
  await recordRefusedCredential(visit, { action: "session.sign-in", phrase });
  throw new ServiceError("not-found", "This link has been used or has expired. Ask for a new one.", "dead-link");
}

/** Spends the link, sets the password where passwords are on, and signs the person in. */
export async function redeemLink(visit: Visit, answers: LinkAnswers): Promise<SignedIn> {
  const { runtime } = visit;
  if (!(await readLink(runtime, answers.token))) return refuseLink(visit);
  const { passwords } = authSettings(runtime.settings);
  if (passwords && !answers.password) throw new ServiceError("invalid", "Choose a password.");
  const hash = passwords && answers.password ? await hashPassword(answers.password) : undefined;

  const signedIn = await peopleTransaction(runtime, async (tx) => {
    const link = await findLink(tx, runtime.settings, answers.token);
    if (!link) return undefined;
    const user = link.user ?? (await createFirstAdmin(tx, answers));
    await tx.delete(accountLinks).where(eq(accountLinks.userId, user.id));
    await tx.delete(sessions).where(eq(sessions.userId, user.id));
    if (hash) await storePassword(tx, user.id, hash);
    await forgetFailures(tx, attemptOf(runtime, user.email, null).account);
    const event: AuditEvent = {
      action: link.user ? "user.redeem-link" : "user.create",
      phrase: purposes[link.purpose].phrase,
      subject: personSubject(user),
      details: link.user ? undefined : { role: user.role },
    };
    return startSession(tx, visit, user, hash ? "link" : "recovery", [event]);
  });
  return signedIn ?? refuseLink(visit);
}
