import { hashPassword, verifyPassword } from "better-auth/crypto";
import { and, eq } from "drizzle-orm";
import * as z from "zod";
import { type AuditEvent, recordAudit } from "@/lib/access/audit/record";
import { anonymousActor } from "@/lib/core/permissions/access";
import type { Database, Transaction } from "@/lib/platform/db/database";
import { ServiceError } from "@/lib/platform/process/errors";
import { personSubject } from "./actors";
import { attemptOf, countFailure, forgetFailures, isLimited, WINDOW_MS } from "./attempts";
import { peopleTransaction } from "./people-transaction";
import { recordRefusedCredential, type Visit } from "./refused-credentials";
import { type SignedIn, startSession } from "./sessions";
import { authSettings } from "./settings";
import { accounts, PASSWORD_PROVIDER, type User, users } from "./tables";

export const newPassword = z
  .string()
  .min(8, "must be 8 characters or more")
  .max(128, "must be 128 characters or fewer");

export const credentials = z.object({ email: z.string().trim().toLowerCase(), password: z.string() });

type Credentials = z.infer<typeof credentials>;

interface Account {
  user: User;
  hash: string | null;
}

export async function storePassword(tx: Transaction, userId: string, hash: string): Promise<void> {
  await tx
    .insert(accounts)
    .values({ userId, providerId: PASSWORD_PROVIDER, accountId: userId, password: hash })
    .onConflictDoUpdate({ target: [accounts.userId, accounts.providerId], set: { password: hash } });
}

async function findAccount(db: Database | Transaction, email: string): Promise<Account | undefined> {
  const [found] = await db
    .select({ user: users, hash: accounts.password })
    .from(users)
    .leftJoin(accounts, and(eq(accounts.userId, users.id), eq(accounts.providerId, PASSWORD_PROVIDER)))
    .where(eq(users.email, email));
  return found;
}

/** With no hash to compare it does the same work, so that the time taken does not tell who has an account. */
async function matches(password: string, hash: string | null | undefined): Promise<boolean> {
  return hash ? verifyPassword({ hash, password }) : hashPassword(password).then(() => false);
}

/** Names only an account that exists: other text may be a password typed into the wrong box. */
function failure(user: User | undefined, reason: string): AuditEvent {
  return {
    action: "session.sign-in",
    outcome: "refused",
    phrase: user ? "failed to sign in as {subject}" : "failed to sign in to an account that does not exist",
    subject: user && personSubject(user),
    details: { reason },
  };
}

/** Does `work` if the password is right. A wrong one is counted and audited. */
export async function withPassword<T>(
  visit: Visit,
  { email, password }: Credentials,
  work: (tx: Transaction, user: User) => Promise<T>,
): Promise<T> {
  const { runtime, origin } = visit;
  const attempt = attemptOf(runtime, email, origin.ip);
  const checked = await findAccount(runtime.db, email);
  const refuse = async (reason: string, error: ServiceError): Promise<never> => {
    await recordRefusedCredential(visit, failure(checked?.user, reason));
    throw error;
  };
  const refuseAsLimited = (): Promise<never> => {
    const message = `Too many failed attempts. Wait ${WINDOW_MS / 60_000} minutes, or ask an admin to reset your password.`;
    return refuse("too many failed attempts", new ServiceError("too-many", message));
  };
  if (!authSettings(runtime.settings).passwords) {
    const error = new ServiceError("forbidden", "Passwords are switched off. Use single sign-on.", "passwords-off");
    return refuse("passwords are switched off", error);
  }
  if (await isLimited(runtime.db, attempt)) return refuseAsLimited();
  const matched = await matches(password, checked?.hash);

  const outcome = await peopleTransaction(runtime, async (tx) => {
    // Checked again, because guesses sent together all pass the first check, and a reset may have come between.
    if (await isLimited(tx, attempt)) return "limited";
    const account = await findAccount(tx, email);
    const right = matched && account?.hash === checked?.hash;
    if (account && right && !account.user.disabledAt) {
      await forgetFailures(tx, attempt.account, attempt.address);
      return { value: await work(tx, account.user) };
    }
    await countFailure(tx, attempt);
    const reason = right ? "the account is disabled" : "wrong email or password";
    await recordAudit(tx, { runtime, actor: anonymousActor, origin }, failure(account?.user, reason));
    return right ? "disabled" : "wrong";
  });
  if (outcome === "limited") return refuseAsLimited();
  if (outcome === "wrong")
    throw new ServiceError("unauthenticated", "The email or password is wrong.", "wrong-password");
  if (outcome === "disabled")
    throw new ServiceError("unauthenticated", "This account is disabled. Ask an admin to enable it.", "disabled");
  return outcome.value;
}

export function signInWithPassword(visit: Visit, input: Credentials): Promise<SignedIn> {
  return withPassword(visit, input, (tx, user) => startSession(tx, visit, user, "password"));
}
