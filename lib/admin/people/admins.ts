import { isNull } from "drizzle-orm";
import { roleOf } from "@/lib/access/auth/settings";
import { accounts, type User, users } from "@/lib/access/auth/tables";
import type { Transaction } from "@/lib/platform/db/database";
import { ServiceError } from "@/lib/platform/process/errors";
import type { Settings } from "@/lib/platform/settings/settings";

export async function enabledAdmins(tx: Transaction, settings: Settings): Promise<User[]> {
  const enabled = await tx.select().from(users).where(isNull(users.disabledAt)).orderBy(users.email);
  return enabled.filter((user) => roleOf(settings, user) === "admin");
}

/** Call it in a `peopleTransaction`, before `leaving` stops being an admin. */
export async function requireAnotherAdmin(tx: Transaction, settings: Settings, leaving: User): Promise<void> {
  // Someone who has not taken up their invitation may never do so.
  const canSignIn = new Set((await tx.select({ id: accounts.userId }).from(accounts)).map(({ id }) => id));
  const others = (await enabledAdmins(tx, settings)).filter(({ id }) => id !== leaving.id);
  if (others.some(({ id }) => canSignIn.has(id))) return;
  const message = `${leaving.email} is the last admin who can sign in. Make someone else an admin first.`;
  throw new ServiceError("conflict", message, "last-admin");
}
