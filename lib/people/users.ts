import { hashPassword } from "better-auth/crypto";
import { z } from "zod";
import { recordAudit } from "@/lib/audit/record";
import { roles } from "@/lib/auth/access";
import { perform } from "@/lib/auth/authorize";
import { accounts, users } from "@/lib/auth/tables";
import type { Context } from "@/lib/runtime/context";
import { ServiceError } from "@/lib/runtime/errors";
import { randomId } from "@/lib/runtime/ids";

export const newUser = z.object({
  email: z.email().toLowerCase(),
  name: z.string().trim().min(1).max(200),
  password: z.string().min(8).max(128),
  role: z.enum(roles),
});

export type NewUser = z.infer<typeof newUser>;

export function createUser(context: Context, input: NewUser): Promise<Omit<NewUser, "password"> & { id: string }> {
  return perform(context, { permission: "admin", action: "user.create", attempt: "create an account" }, async () => {
    const password = await hashPassword(input.password);
    const user = { id: randomId(), email: input.email, name: input.name, role: input.role };
    await context.runtime.db.transaction(async (tx) => {
      const created = await tx.insert(users).values(user).onConflictDoNothing().returning({ id: users.id });
      if (created.length === 0) throw new ServiceError("conflict", "An account with this email already exists.");
      await tx
        .insert(accounts)
        .values({ id: randomId(), accountId: user.id, providerId: "credential", userId: user.id, password });
      await recordAudit(tx, context, {
        action: "user.create",
        phrase: "created the account {subject}",
        subject: { label: user.email },
        details: { role: user.role },
      });
    });
    return user;
  });
}
