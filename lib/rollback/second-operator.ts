import { and, eq } from "drizzle-orm";
import { can } from "@/lib/auth/access";
import type { Context } from "@/lib/runtime/context";
import { tokens } from "@/lib/tokens/tables";
import type { Rollback } from "./tables";

/** Undefined if this actor can be the second operator. Asking through one's own token does not make one two people. */
export async function whyNotConfirm({ runtime, actor }: Context, rollback: Rollback): Promise<string | undefined> {
  if (!can(actor, "rollback", rollback.app)) return "Only an operator of this app can confirm a rollback.";
  if (actor.kind !== "user") return "Only a person can confirm a rollback; a token cannot.";
  if (actor.id === rollback.requesterId) return "You asked for this rollback, so another operator must confirm it.";
  if (await runtime.db.$count(tokens, and(eq(tokens.id, rollback.requesterId), eq(tokens.ownerId, actor.id))))
    return "A token of yours asked for this rollback, so another operator must confirm it.";
  return undefined;
}
