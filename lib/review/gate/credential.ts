import { createHash, randomBytes } from "node:crypto";
import { and, eq, gt, or, sql } from "drizzle-orm";
import type { Actor } from "@/lib/core/permissions/access";
import type { Runtime } from "@/lib/platform/runtime/runtime";
import { type Apply, applies } from "./tables";

const PREFIX = "sh_apply_";

export function newCredential(): string {
  return PREFIX + randomBytes(32).toString("base64url");
}

export function credentialDigest(credential: string): string {
  return createHash("sha256").update(credential).digest("hex");
}

/**
 * The apply that a credential belongs to, and its starter with the right to read and write state. The caller must
 * confine it to `apply.appId`. One that fell silent keeps its credential for a day: refusing its write would lose the
 * record of changes already made.
 */
export async function applyOfCredential(
  runtime: Runtime,
  credential: string,
): Promise<{ apply: Apply; actor: Actor } | undefined> {
  if (!credential.startsWith(PREFIX)) return undefined;
  const latelyLost = and(eq(applies.state, "lost"), gt(applies.heardAt, sql`now() - interval '1 day'`));
  const [apply] = await runtime.db
    .select()
    .from(applies)
    .where(
      and(eq(applies.credentialDigest, credentialDigest(credential)), or(eq(applies.state, "running"), latelyLost)),
    );
  return apply && { apply, actor: { ...apply.actor, scopes: ["view", "state:read", "state:write"] } };
}
