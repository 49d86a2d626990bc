/** Tokens that act as the person who made them. Only someone who has signed in manages them, so none can breed. */
import { and, eq, isNull, type SQL } from "drizzle-orm";
import * as z from "zod";
import { recordRefusal } from "@/lib/access/acts/authorize";
import { peopleTransaction } from "@/lib/access/auth/people-transaction";
import { type SignInMethod, tokens } from "@/lib/access/auth/tables";
import {
  completeScopes,
  type IssuedToken,
  issueToken,
  loadTokens,
  newToken,
  revokeOne,
  type TokenJson,
} from "@/lib/access/auth/tokens";
import { personalScopes } from "@/lib/core/permissions/access";
import { listed } from "@/lib/core/text/words";
import type { Transaction } from "@/lib/platform/db/database";
import { ServiceError } from "@/lib/platform/process/errors";
import type { Context } from "@/lib/platform/runtime/context";
import { requirePerson } from "./account";

export const newPersonalToken = z.strictObject({
  name: newToken.shape.name,
  scopes: newToken.shape.scopes,
  expiresInDays: z.number().positive().max(365).default(30),
});

function personalTo(userId: string): SQL | undefined {
  return and(tokens.personal, eq(tokens.ownerId, userId));
}

export async function listOwnTokens(context: Context): Promise<TokenJson[]> {
  await requirePerson(context, "token.list", "see personal tokens");
  return loadTokens(context.runtime.db, personalTo(context.actor.id));
}

/** `signedInBy` is how the present session began, since only single sign-on carries what groups bring. */
export async function createOwnToken(
  context: Context,
  input: z.output<typeof newPersonalToken>,
  signedInBy: SignInMethod | undefined,
): Promise<IssuedToken> {
  const act = { action: "token.create", attempt: "create a personal token" };
  await requirePerson(context, act.action, act.attempt);
  const allowed = personalScopes(context.actor);
  const beyond = [...new Set(input.scopes)].filter((scope) => !allowed.includes(scope));
  if (beyond.length > 0) {
    const reason = `A personal token of yours cannot have ${listed(beyond, beyond.length)}. It can do only what you may, and can never approve or change settings.`;
    await recordRefusal(context, act, reason);
    throw new ServiceError("forbidden", reason);
  }
  const rights = { scopes: completeScopes(input.scopes), role: null, held: [], withGroups: signedInBy === "sso" };
  const terms = { ...input, ...rights, personal: true };
  return (await peopleTransaction(context.runtime, (tx) => issueToken(tx, context, terms))).result;
}

export async function revokeOwnToken(context: Context, id: string): Promise<void> {
  await requirePerson(context, "token.revoke", "revoke a personal token");
  const own = and(eq(tokens.id, id), personalTo(context.actor.id));
  await peopleTransaction(context.runtime, (tx) => revokeOne(tx, context, own));
}

/** Whoever had taken over the account could have made one. Gives how many there were. */
export async function revokePersonalTokens(tx: Transaction, userId: string): Promise<number> {
  const revoked = await tx
    .update(tokens)
    .set({ revokedAt: new Date() })
    .where(and(personalTo(userId), isNull(tokens.revokedAt)))
    .returning({ id: tokens.id });
  return revoked.length;
}
