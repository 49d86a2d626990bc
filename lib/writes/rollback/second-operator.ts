import { and, eq } from "drizzle-orm";
import { actorOfUser } from "@/lib/access/auth/actors";
import { tokens, users } from "@/lib/access/auth/tables";
import { actorOfStored, statusOf } from "@/lib/access/auth/token-actor";
import { adminTokenActor, can } from "@/lib/core/permissions/access";
import type { Context } from "@/lib/platform/runtime/context";
import type { Runtime } from "@/lib/platform/runtime/runtime";
import type { Rollback } from "./tables";

/** Otherwise one operator could finish what a dismissed colleague or a revoked token began. */
async function requesterStillMay(runtime: Runtime, { requester: { actor }, app }: Rollback): Promise<boolean> {
  if (actor.kind === "user") {
    const now = await actorOfUser(runtime, actor.id);
    return now !== undefined && can(now, "rollback", app);
  }
  if (actor.id === adminTokenActor.id) return Boolean(runtime.settings.adminToken);
  const [found] = await runtime.db
    .select({ token: tokens, owner: users })
    .from(tokens)
    .leftJoin(users, eq(users.id, tokens.ownerId))
    .where(eq(tokens.id, actor.personalToken?.id ?? actor.id));
  if (!found || statusOf(found.token, found.owner) !== "active") return false;
  const now = await actorOfStored(runtime, found.token, found.owner);
  return now !== undefined && can(now, "rollback", app);
}

/** Undefined if this actor can be the second operator. Asking through one's own token does not make one two people. */
export async function whyNotConfirm({ runtime, actor }: Context, rollback: Rollback): Promise<string | undefined> {
  if (!can(actor, "rollback", rollback.app)) return "Only an operator of this app can confirm a rollback.";
  if (actor.kind !== "user") return "Only a person can confirm a rollback; a token cannot.";
  if (actor.id === rollback.requesterId) return "You asked for this rollback, so another operator must confirm it.";
  if (await runtime.db.$count(tokens, and(eq(tokens.id, rollback.requesterId), eq(tokens.ownerId, actor.id))))
    return "A token of yours asked for this rollback, so another operator must confirm it.";
  if (!(await requesterStillMay(runtime, rollback)))
    return `${rollback.requester.actor.name} may no longer roll this app back. Cancel this request and make a new one.`;
  return undefined;
}
