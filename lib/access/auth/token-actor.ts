import { timingSafeEqual } from "node:crypto";
import { eq } from "drizzle-orm";
import type { AuditEvent } from "@/lib/access/audit/record";
import { type Actor, adminTokenActor, personalScopes } from "@/lib/core/permissions/access";
import { asToken } from "@/lib/core/permissions/token-name";
import type { Context } from "@/lib/platform/runtime/context";
import type { Runtime } from "@/lib/platform/runtime/runtime";
import { actorOfUser, grantsOf } from "./actors";
import { actorOfJobToken, isJobToken } from "./job-tokens";
import { recordRefusedCredential } from "./refused-credentials";
import { hashSecret } from "./secrets";
import { roleOf } from "./settings";
import { type Token, tokens, type User, users } from "./tables";
import { readsAsAnother } from "./token-name";

/** A busy token costs one write a minute. */
const LAST_USE_STEP_MS = 60_000;

export const tokenStatuses = ["active", "expired", "revoked", "suspended"] as const;
export type TokenStatus = (typeof tokenStatuses)[number];

export function statusOf(token: Token, owner: User | null): TokenStatus {
  if (token.revokedAt) return "revoked";
  if (token.expiresAt.getTime() <= Date.now()) return "expired";
  return owner?.disabledAt ? "suspended" : "active";
}

export function tokenSubject(token: Token): AuditEvent["subject"] {
  return { label: token.name, href: `/audit/people/${token.personal ? token.ownerId : token.id}` };
}

/** With the rights that the token has now. The caller has seen that it is active. */
export async function actorOfStored(runtime: Runtime, token: Token, owner: User | null): Promise<Actor | undefined> {
  const { id, name } = token;
  if (token.personal) {
    const person = owner && (await actorOfUser(runtime, owner.id, token.withGroups));
    if (!person) return undefined;
    const scopes = personalScopes(person).filter((scope) => token.scopes.includes(scope));
    return { ...person, kind: "token", scopes, personalToken: { id, name } };
  }
  // Otherwise a former admin could use an old token to become one again.
  const demoted = owner !== null && roleOf(runtime.settings, owner) !== "admin";
  return {
    kind: "token",
    id,
    name: (await readsAsAnother(runtime.db, name)) ? asToken(name) : name,
    displayName: asToken(name),
    role: token.role,
    grants: await grantsOf(runtime, { token: [id] }),
    scopes: token.scopes.filter((scope) => !(demoted && (scope === "admin" || scope === "audit"))),
  };
}

/** Undefined for a token that is refused, which is audited as coming from `origin`. */
export async function actorOfToken(
  runtime: Runtime,
  secret: string,
  origin: Context["origin"] = { ip: null, userAgent: null },
): Promise<Actor | undefined> {
  const hash = hashSecret(secret);
  const { adminToken } = runtime.settings;
  if (adminToken && timingSafeEqual(Buffer.from(hash), Buffer.from(hashSecret(adminToken)))) return adminTokenActor;
  const job = isJobToken(secret) && (await actorOfJobToken(runtime, secret));
  if (job) return job;

  const [found] = await runtime.db
    .select({ token: tokens, owner: users })
    .from(tokens)
    .leftJoin(users, eq(users.id, tokens.ownerId))
    .where(eq(tokens.hash, hash));
  const status = found ? statusOf(found.token, found.owner) : "unknown";
  if (!found || status !== "active") {
    const phrase = found ? `presented the ${status} token {subject}` : "presented an unknown token";
    const subject = found && tokenSubject(found.token);
    await recordRefusedCredential({ runtime, origin }, { action: "token.use", phrase, subject });
    return undefined;
  }

  const { token, owner } = found;
  if (Date.now() - (token.lastUsedAt?.getTime() ?? 0) > LAST_USE_STEP_MS) {
    // A full disk must not stop reads.
    await runtime.db
      .update(tokens)
      .set({ lastUsedAt: new Date() })
      .where(eq(tokens.id, token.id))
      .catch(() => runtime.log.warn("could not note the last use of a token"));
  }
  return actorOfStored(runtime, token, owner);
}
