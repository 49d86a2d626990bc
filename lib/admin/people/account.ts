/** What people do to their own accounts. It needs no role. */
import { hashPassword } from "better-auth/crypto";
import { and, desc, eq, gt, ne } from "drizzle-orm";
import * as z from "zod";
import { recordRefusal } from "@/lib/access/acts/authorize";
import { recordAudit } from "@/lib/access/audit/record";
import { newPassword, storePassword, withPassword } from "@/lib/access/auth/passwords";
import { peopleTransaction } from "@/lib/access/auth/people-transaction";
import { authSettings } from "@/lib/access/auth/settings";
import {
  accountLinks,
  accounts,
  PASSWORD_PROVIDER,
  type SignInMethod,
  sessions,
  users,
} from "@/lib/access/auth/tables";
import type { Transaction } from "@/lib/platform/db/database";
import { isServiceError, ServiceError } from "@/lib/platform/process/errors";
import type { Context } from "@/lib/platform/runtime/context";

export const passwordChange = z.object({ currentPassword: z.string(), newPassword });

export interface OwnAccount {
  hasPassword: boolean;
  aliases: string[];
  sessions: { id: string; method: SignInMethod; ip: string | null; userAgent: string | null; startedAt: Date }[];
}

export async function getOwnAccount({ runtime, actor }: Context): Promise<OwnAccount> {
  const passwords = await runtime.db.$count(
    accounts,
    and(eq(accounts.userId, actor.id), eq(accounts.providerId, PASSWORD_PROVIDER)),
  );
  const { id, method, ipAddress: ip, userAgent, createdAt: startedAt } = sessions;
  const [user] = await runtime.db.select({ aliases: users.aliases }).from(users).where(eq(users.id, actor.id));
  return {
    aliases: user?.aliases ?? [],
    hasPassword: passwords > 0 && authSettings(runtime.settings).passwords,
    sessions: await runtime.db
      .select({ id, method, ip, userAgent, startedAt })
      .from(sessions)
      .where(and(eq(sessions.userId, actor.id), gt(sessions.expiresAt, new Date())))
      .orderBy(desc(startedAt))
      .limit(50),
  };
}

export async function requirePerson(context: Context, action: string, attempt: string): Promise<void> {
  if (context.actor.kind === "user") return;
  const reason = "Only a person who has signed in can manage an account; a token cannot.";
  await recordRefusal(context, { action, attempt }, reason);
  throw new ServiceError("forbidden", reason);
}

async function deleteOtherSessions(tx: Transaction, userId: string, keptId: string | undefined): Promise<void> {
  await tx.delete(sessions).where(and(eq(sessions.userId, userId), ne(sessions.id, keptId ?? "")));
}

export async function changePassword(
  context: Context,
  input: z.infer<typeof passwordChange>,
  keptSessionId: string | undefined,
): Promise<void> {
  await requirePerson(context, "user.password", "change a password");
  const hash = await hashPassword(input.newPassword);
  await withPassword(context, { email: context.actor.name, password: input.currentPassword }, async (tx, user) => {
    await storePassword(tx, user.id, hash);
    await deleteOtherSessions(tx, user.id, keptSessionId);
    await tx.delete(accountLinks).where(eq(accountLinks.userId, user.id));
    await recordAudit(tx, context, { action: "user.password", phrase: "changed their password" });
  }).catch((error: unknown) => {
    // A 401 would tell the client that it is signed out.
    throw isServiceError(error, "unauthenticated")
      ? new ServiceError("invalid", "The current password is wrong.")
      : error;
  });
}

export async function endOtherSessions(context: Context, keptSessionId: string | undefined): Promise<void> {
  await requirePerson(context, "session.sign-out", "sign out elsewhere");
  await peopleTransaction(context.runtime, async (tx) => {
    await deleteOtherSessions(tx, context.actor.id, keptSessionId);
    await recordAudit(tx, context, { action: "session.sign-out", phrase: "signed out everywhere else" });
  });
}
