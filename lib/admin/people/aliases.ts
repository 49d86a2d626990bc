/** The other addresses and logins that a person commits under. */
import { and, arrayOverlaps, eq, ne, or } from "drizzle-orm";
import type { AuditEvent } from "@/lib/access/audit/record";
import { personSubject } from "@/lib/access/auth/actors";
import { type User, users } from "@/lib/access/auth/tables";
import { plainHandle } from "@/lib/core/people/handles";
import type { Transaction } from "@/lib/platform/db/database";
import { ServiceError } from "@/lib/platform/process/errors";

/** What to store for `handles`. It refuses a new one that is somebody else's. */
export async function checkedAliases(
  tx: Transaction,
  user: Pick<User, "id" | "email" | "aliases">,
  handles: string[],
): Promise<string[]> {
  const aliases = [...new Set(handles.map(plainHandle))].filter((alias) => alias !== user.email);
  for (const alias of aliases.filter((alias) => !user.aliases.includes(alias))) {
    const has = or(eq(users.email, alias), arrayOverlaps(users.aliases, [alias]));
    const [other] = await tx
      .select({ email: users.email })
      .from(users)
      .where(and(has, ne(users.id, user.id)));
    if (!other) continue;
    const message =
      other.email === alias
        ? `${alias} is the email of another account, so it cannot be added here.`
        : `${alias} already belongs to ${other.email}. Remove it there first.`;
    throw new ServiceError("conflict", message, "alias-taken");
  }
  return aliases;
}

export function aliasChanges(before: User, after: User): AuditEvent[] {
  const only = (user: User, other: User): string | undefined =>
    user.aliases.filter((alias) => !other.aliases.includes(alias)).join(", ") || undefined;
  const details = { added: only(after, before), removed: only(before, after) };
  if (!details.added && !details.removed) return [];
  const phrase = "changed the other addresses and logins of {subject}";
  return [{ action: "user.aliases", phrase, subject: personSubject(after), details }];
}
