/** Which repositories' CI jobs may sign in, and what they may then do. */
import { and, eq, ne } from "drizzle-orm";
import { audited } from "@/lib/access/acts/audited";
import { type Act, authorize, perform } from "@/lib/access/acts/authorize";
import type { AuditEvent } from "@/lib/access/audit/record";
import { peopleTransaction } from "@/lib/access/auth/people-transaction";
import { type TrustedRepository, trustedRepositories as trusted } from "@/lib/access/auth/tables";
import { hostedIssuers, jobScopes } from "@/lib/core/permissions/ci-services";
import { requireUnchanged } from "@/lib/platform/http/edit";
import { ServiceError } from "@/lib/platform/process/errors";
import type { Context } from "@/lib/platform/runtime/context";
import { randomId } from "@/lib/platform/runtime/ids";
import type { NewTrust, TrustChanges, TrustJson } from "./json";

type Terms = Pick<TrustedRepository, "name" | "pattern" | "scopes" | "applyRef">;

function act(verb: string, attempt: string): Act {
  return { permission: "admin", action: `token.${verb}`, attempt };
}

function eventOf({ action }: Act, phrase: string, trust: TrustedRepository): AuditEvent {
  const { name, issuer, repositoryId, pattern, scopes, applyRef } = trust;
  return {
    action,
    phrase,
    subject: { label: name, href: "/settings/ci" },
    details: { issuer, "repository id": repositoryId, pattern, scopes: scopes.join(", "), "applies from": applyRef },
  };
}

function toJson(trust: TrustedRepository): TrustJson {
  return { ...trust, createdAt: trust.createdAt.toISOString(), lastUsedAt: trust.lastUsedAt?.toISOString() ?? null };
}

/** Acting on an app means seeing it, and a bare name is a branch's: a tag can have the same. */
function spelledOut({ name, pattern, scopes, applyRef }: Terms): Terms {
  return {
    name,
    pattern,
    scopes: jobScopes.filter((scope) => scope === "view" || scopes.includes(scope)),
    applyRef: applyRef === null || applyRef.startsWith("refs/") ? applyRef : `refs/heads/${applyRef}`,
  };
}

function noSuchTrust(): ServiceError {
  return new ServiceError("not-found", "There is no such trusted repository. It may have been removed already.");
}

export async function listTrusted(context: Context): Promise<TrustJson[]> {
  await authorize(context, { ...act("list", "see the trusted repositories"), permission: "audit" });
  return (await context.runtime.db.select().from(trusted).orderBy(trusted.name, trusted.id)).map(toJson);
}

export function trustRepository(context: Context, input: NewTrust): Promise<TrustJson> {
  const trusting = act("trust", "trust a repository's CI");
  const { service, issuer = hostedIssuers[service], applyRef = null } = input;
  const identity = { id: randomId(), service, issuer, repositoryId: String(input.repositoryId) };
  return perform(context, trusting, () =>
    peopleTransaction(context.runtime, async (tx) => {
      if ((await tx.$count(trusted, and(eq(trusted.issuer, issuer), ne(trusted.service, service)))) > 0)
        throw new ServiceError("conflict", "This issuer is already trusted as another CI service. Check both.");
      const [trust] = await tx
        .insert(trusted)
        .values({ ...identity, ...spelledOut({ ...input, applyRef }), createdBy: context.actor.name })
        .onConflictDoNothing()
        .returning();
      if (!trust) throw new ServiceError("conflict", "This repository is already trusted. Edit that entry.");
      return audited(tx, context, eventOf(trusting, "let the CI jobs of {subject} sign in", trust), toJson(trust));
    }),
  );
}

export function changeTrust(context: Context, id: string, changes: TrustChanges): Promise<TrustJson> {
  const changing = act("change-trust", "change what a repository's CI may do");
  return perform(context, changing, () =>
    peopleTransaction(context.runtime, async (tx) => {
      const [before] = await tx.select().from(trusted).where(eq(trusted.id, id));
      if (!before) throw noSuchTrust();
      requireUnchanged("This repository", before, changes);
      const terms = spelledOut({ ...before, ...changes });
      await tx.update(trusted).set(terms).where(eq(trusted.id, id));
      const after = { ...before, ...terms };
      const event = eventOf(changing, "changed what the CI jobs of {subject} may do", after);
      return audited(tx, context, event, toJson(after));
    }),
  );
}

export function distrustRepository(context: Context, id: string): Promise<void> {
  const distrusting = act("distrust", "stop trusting a repository's CI");
  return perform(context, distrusting, () =>
    peopleTransaction(context.runtime, async (tx) => {
      const [removed] = await tx.delete(trusted).where(eq(trusted.id, id)).returning();
      if (!removed) throw noSuchTrust();
      return audited(tx, context, eventOf(distrusting, "stopped trusting the CI jobs of {subject}", removed));
    }),
  );
}
