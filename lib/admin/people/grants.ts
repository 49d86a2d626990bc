import { and, eq } from "drizzle-orm";
import * as z from "zod";
import { audited } from "@/lib/access/acts/audited";
import { authorize, perform } from "@/lib/access/acts/authorize";
import type { AuditEvent } from "@/lib/access/audit/record";
import { personSubject } from "@/lib/access/auth/actors";
import { everyoneRefusal } from "@/lib/access/auth/oidc-issuers";
import { peopleTransaction } from "@/lib/access/auth/people-transaction";
import { appPattern, label } from "@/lib/access/auth/schemas";
import { authSettings, EVERYONE } from "@/lib/access/auth/settings";
import { grants, type HolderKind, tokens, users } from "@/lib/access/auth/tables";
import { tokenSubject } from "@/lib/access/auth/token-actor";
import { type AppName, grantableRoles, grantOf, roles } from "@/lib/core/permissions/access";
import type { Transaction } from "@/lib/platform/db/database";
import { expectedField, requireUnchanged } from "@/lib/platform/http/edit";
import { ServiceError } from "@/lib/platform/process/errors";
import type { Context } from "@/lib/platform/runtime/context";
import { randomId } from "@/lib/platform/runtime/ids";
import { visibleApps } from "@/lib/state/apps/service";
import { apps } from "@/lib/state/apps/tables";
import { requireUser } from "./users";

export const newGrant = z
  .object({
    userId: z.string().optional(),
    group: label(500).optional(),
    tokenId: z.string().optional(),
    pattern: appPattern,
    role: z.enum(grantableRoles),
    auditor: z
      .boolean()
      .optional()
      .describe("Also gives a group's members the audit permission. The pattern must be `*`."),
    ...expectedField({ role: null }),
  })
  .refine(
    ({ userId, group, tokenId }) => [userId, group, tokenId].filter((given) => given !== undefined).length === 1,
    "Give exactly one of userId, group and tokenId",
  )
  .refine(
    ({ auditor, group, pattern }) => !auditor || (group !== undefined && pattern === "*"),
    "An auditor sees every app, so give a group and the pattern *. For a person or token, give the audit scope",
  );

export const heldGrant = z.object({
  id: z.string(),
  holder: z.object({ kind: z.enum(["user", "group", "token"]), id: z.string(), name: z.string() }),
  pattern: z.string(),
  role: z.enum(roles),
  auditor: z.literal(true).optional(),
});

export type NewGrant = z.infer<typeof newGrant>;
export type HeldGrant = z.infer<typeof heldGrant>;

const holderPhrases: Record<HolderKind, string> = {
  user: "{subject}",
  group: "the group {subject}",
  token: "the token {subject}",
};

function holderOf({ userId, group, tokenId = "" }: NewGrant): { holderKind: HolderKind; holder: string } {
  if (userId !== undefined) return { holderKind: "user", holder: userId };
  return group === undefined ? { holderKind: "token", holder: tokenId } : { holderKind: "group", holder: group };
}

async function subjectOf(tx: Transaction, kind: HolderKind, holder: string): Promise<AuditEvent["subject"]> {
  if (kind === "group") return { label: holder };
  if (kind === "user") return personSubject(await requireUser(tx, holder));
  const [token] = await tx.select().from(tokens).where(eq(tokens.id, holder));
  if (!token) throw new ServiceError("not-found", "There is no such token.");
  return tokenSubject(token);
}

/** A second grant of one pattern to one holder replaces the first. An expected role of null means that there is none. */
export function createGrant(context: Context, input: NewGrant): Promise<HeldGrant> {
  const { pattern, role, auditor = false } = input;
  const { holderKind, holder } = holderOf(input);
  return perform(context, { permission: "admin", action: "grant.create", attempt: "grant access" }, () =>
    peopleTransaction(context.runtime, async (tx) => {
      const subject = await subjectOf(tx, holderKind, holder);
      if (holderKind === "token" && (await tx.$count(tokens, and(eq(tokens.id, holder), tokens.personal))) > 0)
        throw new ServiceError("invalid", "A personal token has its owner's access. Grant it to the person instead.");
      const { oidc } = authSettings(context.runtime.settings);
      const refusal = input.group === EVERYONE && oidc && everyoneRefusal(oidc);
      if (refusal) throw new ServiceError("invalid", refusal);
      const id = randomId();
      const [replaced] = await tx
        .delete(grants)
        .where(and(eq(grants.holderKind, holderKind), eq(grants.holder, holder), eq(grants.pattern, pattern)))
        .returning();
      requireUnchanged("This grant", { role: replaced?.role ?? null }, { role, expected: input.expected });
      await tx.insert(grants).values({ id, holderKind, holder, pattern, role, auditor });
      return audited(
        tx,
        context,
        {
          action: "grant.create",
          phrase: `gave ${holderPhrases[holderKind]} the ${role} role on an app pattern`,
          subject,
          details: { pattern, role, auditor: auditor || undefined, "previous role": replaced?.role },
        },
        {
          id,
          holder: { kind: holderKind, id: holder, name: subject?.label ?? holder },
          ...grantOf({ pattern, role, auditor }),
        },
      );
    }),
  );
}

export function deleteGrant(context: Context, id: string): Promise<void> {
  return perform(context, { permission: "admin", action: "grant.delete", attempt: "remove a grant" }, () =>
    peopleTransaction(context.runtime, async (tx) => {
      const [grant] = await tx.delete(grants).where(eq(grants.id, id)).returning();
      if (!grant) throw new ServiceError("not-found", "There is no such grant. It may have been removed already.");
      return audited(tx, context, {
        action: "grant.delete",
        phrase: `took the ${grant.role} role on an app pattern from ${holderPhrases[grant.holderKind]}`,
        subject: await subjectOf(tx, grant.holderKind, grant.holder),
        details: { pattern: grant.pattern, role: grant.role, auditor: grant.auditor || undefined },
      });
    }),
  );
}

/** Those of revoked tokens are left out. */
export async function listGrants(context: Context): Promise<HeldGrant[]> {
  await authorize(context, { permission: "audit", action: "grant.list", attempt: "see the grants" });
  const rows = await context.runtime.db
    .select({ grant: grants, email: users.email, tokenName: tokens.name, revokedAt: tokens.revokedAt })
    .from(grants)
    .leftJoin(users, and(eq(grants.holderKind, "user"), eq(users.id, grants.holder)))
    .leftJoin(tokens, and(eq(grants.holderKind, "token"), eq(tokens.id, grants.holder)))
    .orderBy(grants.pattern, grants.holderKind, users.email, grants.holder);
  return rows
    .filter(({ revokedAt }) => !revokedAt)
    .map(({ grant: { id, holderKind, holder, ...grant }, email, tokenName }) => ({
      id,
      holder: { kind: holderKind, id: holder, name: email ?? tokenName ?? holder },
      ...grantOf(grant),
    }));
}

/** Every app, for showing what a pattern covers. */
export async function listAppNames(context: Context): Promise<AppName[]> {
  await authorize(context, { permission: "audit", action: "grant.list", attempt: "see the grants" });
  return context.runtime.db
    .select({ key: apps.key, name: apps.name })
    .from(apps)
    .where(visibleApps(context))
    .orderBy(apps.key);
}
