import { desc, eq, type SQL } from "drizzle-orm";
import * as z from "zod";
import { type Audited, audited, nothingDone } from "@/lib/access/acts/audited";
import { authorize, perform } from "@/lib/access/acts/authorize";
import {
  type Actor,
  grantableRoles,
  grantOf,
  highestRole,
  type Permission,
  permissions,
  roles,
} from "@/lib/core/permissions/access";
import { DAY_MS } from "@/lib/core/time/units";
import type { Queryable, Transaction } from "@/lib/platform/db/database";
import { ServiceError } from "@/lib/platform/process/errors";
import type { Context } from "@/lib/platform/runtime/context";
import { randomId } from "@/lib/platform/runtime/ids";
import { peopleTransaction } from "./people-transaction";
import { appPattern, grantJson, label, permissionName } from "./schemas";
import { hashSecret, randomSecret } from "./secrets";
import { grants, type Token, tokens, type User, users } from "./tables";
import { statusOf, tokenStatuses, tokenSubject } from "./token-actor";

/** Lets secret scanners recognise a token. */
const PREFIX = "sth_";
const DEFAULT_DAYS = 90;

/** Strict, since a misnamed limit would otherwise give a token for every app. */
export const newToken = z.strictObject({
  name: label(100),
  scopes: z.array(permissionName).min(1, "choose at least one"),
  role: z
    .enum(roles)
    .nullish()
    .describe("Over every app. By default the least that the scopes need, or none if there are grants."),
  grants: z
    .array(z.strictObject({ pattern: appPattern, role: z.enum(grantableRoles).optional() }))
    .max(100)
    .optional(),
  expiresInDays: z.number().positive().max(3650).optional().describe(`${DEFAULT_DAYS} by default.`),
});

export type NewToken = z.infer<typeof newToken>;

export const tokenJson = z.object({
  id: z.string(),
  name: z.string(),
  hint: z.string().describe("The token's last characters."),
  status: z.enum(tokenStatuses).describe("A token is suspended while the person who created it is disabled."),
  role: z.enum(roles).nullable(),
  scopes: z.array(permissionName),
  grants: z.array(grantJson),
  personalTo: z.string().nullable().describe("For a personal token, the id of the person whom it acts as."),
  createdBy: z.string(),
  createdAt: z.string(),
  expiresAt: z.string(),
  lastUsedAt: z.string().nullable(),
});

export const issuedToken = tokenJson.extend({ token: z.string() });

export type TokenJson = z.infer<typeof tokenJson>;

function toJson(token: Token, owner: User | null, held: TokenJson["grants"]): TokenJson {
  return {
    id: token.id,
    name: token.name,
    hint: token.hint,
    status: statusOf(token, owner),
    role: token.role,
    scopes: token.scopes,
    grants: held.map(({ pattern, role }) => ({ pattern, role })),
    personalTo: token.personal ? token.ownerId : null,
    createdBy: token.personal && owner ? owner.email : token.createdBy,
    createdAt: token.createdAt.toISOString(),
    expiresAt: token.expiresAt.toISOString(),
    lastUsedAt: token.lastUsedAt?.toISOString() ?? null,
  };
}

function nounOf({ personal }: Token): string {
  return personal ? "personal token" : "token";
}

/** Acting on an app means seeing it. No token can review. */
export function completeScopes(asked: Permission[]): Permission[] {
  const implied = asked.some((scope) => scope !== "metrics") ? ["view"] : [];
  return permissionName.options.filter((scope) => scope !== "review" && [...asked, ...implied].includes(scope));
}

async function ownerIdOf(tx: Transaction, actor: Actor): Promise<string | null> {
  if (actor.kind === "user") return actor.id;
  const [parent] = await tx.select({ ownerId: tokens.ownerId }).from(tokens).where(eq(tokens.id, actor.id));
  return parent?.ownerId ?? null;
}

export type IssuedToken = z.infer<typeof issuedToken>;

type Terms = Pick<Token, "name" | "role" | "scopes" | "personal" | "withGroups"> &
  Pick<NewToken, "expiresInDays"> & { held: TokenJson["grants"] };

/** The answer is the only place where the token itself ever appears. */
export async function issueToken(tx: Transaction, context: Context, terms: Terms): Promise<Audited<IssuedToken>> {
  const { held, expiresInDays = DEFAULT_DAYS, ...rights } = terms;
  const secret = PREFIX + randomSecret();
  const token: Token = {
    ...rights,
    id: randomId(),
    hash: hashSecret(secret),
    hint: secret.slice(-4),
    ownerId: await ownerIdOf(tx, context.actor),
    createdBy: context.actor.name,
    createdAt: new Date(),
    expiresAt: new Date(Date.now() + expiresInDays * DAY_MS),
    revokedAt: null,
    lastUsedAt: null,
  };
  await tx.insert(tokens).values(token);
  for (const grant of held)
    await tx.insert(grants).values({ ...grant, id: randomId(), holderKind: "token", holder: token.id });
  return audited(
    tx,
    context,
    {
      action: "token.create",
      phrase: `created the ${nounOf(token)} {subject}`,
      subject: tokenSubject(token),
      details: {
        scopes: token.scopes.join(", "),
        role: token.personal ? undefined : token.role,
        grants: held.map((grant) => `${grant.role} on ${grant.pattern}`).join(", ") || undefined,
        expires: token.expiresAt.toISOString(),
        tokenId: token.id,
        ownerId: token.ownerId ?? undefined,
        grantsJson: held.length > 0 ? JSON.stringify(held) : undefined,
      },
    },
    { ...toJson(token, null, held), token: secret },
  );
}

export function createToken(context: Context, input: NewToken): Promise<IssuedToken> {
  return perform(context, { permission: "admin", action: "token.create", attempt: "create a token" }, async () => {
    const scopes = completeScopes(input.scopes);
    const needed = highestRole(scopes.map((scope) => permissions[scope])) ?? "viewer";
    const held = [...new Map(input.grants?.map(({ pattern, role }) => [pattern, role]))].map(([pattern, role]) => ({
      pattern,
      role: role ?? (needed === "admin" ? "operator" : needed),
    }));
    const roleByDefault = held.length > 0 ? null : needed;
    const role = input.role === undefined ? roleByDefault : input.role;
    if (role === null && scopes.includes("admin"))
      throw new ServiceError("invalid", "The admin scope covers every app. Leave out the scope or the app patterns.");
    if (role === null && scopes.includes("audit"))
      throw new ServiceError("invalid", "The audit scope covers every app. Leave out the scope or the app patterns.");
    const { name, expiresInDays } = input;
    const terms = { name, expiresInDays, role, scopes, held, personal: false, withGroups: false };
    return peopleTransaction(context.runtime, (tx) => issueToken(tx, context, terms));
  });
}

/** Newest first. */
export async function loadTokens(db: Queryable, where?: SQL): Promise<TokenJson[]> {
  const held = await db.select().from(grants).where(eq(grants.holderKind, "token")).orderBy(grants.pattern);
  const rows = await db
    .select({ token: tokens, owner: users })
    .from(tokens)
    .leftJoin(users, eq(users.id, tokens.ownerId))
    .where(where)
    .orderBy(desc(tokens.createdAt), tokens.id);
  return rows.map(({ token, owner }) =>
    toJson(token, owner, held.filter(({ holder }) => holder === token.id).map(grantOf)),
  );
}

export async function listTokens(context: Context): Promise<TokenJson[]> {
  await authorize(context, { permission: "audit", action: "token.list", attempt: "see the tokens" });
  return loadTokens(context.runtime.db);
}

export async function revokeOne(tx: Transaction, context: Context, which: SQL | undefined): Promise<Audited<void>> {
  const [token] = await tx.select().from(tokens).where(which);
  if (!token) throw new ServiceError("not-found", "There is no such token.");
  if (token.revokedAt) return nothingDone();
  await tx.update(tokens).set({ revokedAt: new Date() }).where(eq(tokens.id, token.id));
  return audited(tx, context, {
    action: "token.revoke",
    phrase: `revoked the ${nounOf(token)} {subject}`,
    subject: tokenSubject(token),
    details: { tokenId: token.id },
  });
}

export function revokeToken(context: Context, id: string): Promise<void> {
  return perform(context, { permission: "admin", action: "token.revoke", attempt: "revoke a token" }, () =>
    peopleTransaction(context.runtime, (tx) => revokeOne(tx, context, eq(tokens.id, id))),
  );
}
