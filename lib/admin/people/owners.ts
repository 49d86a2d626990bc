import { eq } from "drizzle-orm";
import * as z from "zod";
import { type Audited, audited } from "@/lib/access/acts/audited";
import { authorize, perform } from "@/lib/access/acts/authorize";
import type { AuditEvent } from "@/lib/access/audit/record";
import { groupName, requireGroups } from "@/lib/access/auth/groups";
import { peopleTransaction } from "@/lib/access/auth/people-transaction";
import { appPattern } from "@/lib/access/auth/schemas";
import { loadOwnerships } from "@/lib/access/owners/ownership";
import { type Ownership, ownerships } from "@/lib/access/owners/tables";
import type { Transaction } from "@/lib/platform/db/database";
import { expectedField, requireUnchanged } from "@/lib/platform/http/edit";
import { ServiceError } from "@/lib/platform/process/errors";
import type { Context } from "@/lib/platform/runtime/context";
import { randomId } from "@/lib/platform/runtime/ids";
import { personIds, requireUsers } from "./named-people";

const editable = {
  pattern: appPattern,
  people: personIds.describe("Their ids."),
  groups: z.array(groupName).max(100).describe("Their names."),
};

export const newOwnership = z.strictObject(editable).partial({ people: true, groups: true });
export const ownershipEdit = z.strictObject({ ...editable, ...expectedField(editable) }).partial();

export const ownershipJson = z.object({
  id: z.string(),
  pattern: z.string(),
  people: z.array(z.string()).describe("Their ids."),
  groups: z.array(z.string()),
});

export async function listOwnerships(context: Context): Promise<Ownership[]> {
  await authorize(context, { permission: "audit", action: "owners.list", attempt: "see the list of owners" });
  return loadOwnerships(context.runtime.db);
}

function changeOwners<T>(context: Context, verb: string, work: (tx: Transaction) => Promise<Audited<T>>): Promise<T> {
  return perform(context, { permission: "admin", action: `owners.${verb}`, attempt: "change who owns apps" }, () =>
    peopleTransaction(context.runtime, work),
  );
}

async function ownersEvent(tx: Transaction, verb: string, done: string, ownership: Ownership): Promise<AuditEvent> {
  const people = await requireUsers(tx, ownership.people);
  return {
    action: `owners.${verb}`,
    phrase: `${done} the owners of {subject}`,
    subject: { label: ownership.pattern, href: "/settings/owners" },
    details: {
      ownershipId: ownership.id,
      people: people.map(({ email }) => email).join(", ") || undefined,
      groups: ownership.groups.join(", ") || undefined,
    },
  };
}

async function requireOwnership(tx: Transaction, id: string): Promise<Ownership> {
  const [found] = await tx.select().from(ownerships).where(eq(ownerships.id, id));
  if (!found) throw new ServiceError("not-found", "There are no such owners. GET /api/v1/owners lists them.");
  return found;
}

async function save(tx: Transaction, { runtime }: Context, given: Ownership, before?: Ownership): Promise<Ownership> {
  const saved = { ...given, people: [...new Set(given.people)], groups: [...new Set(given.groups)] };
  if (saved.people.length + saved.groups.length === 0)
    throw new ServiceError("invalid", "Name at least one person or group as an owner.");
  const added = saved.groups.filter((name) => !before?.groups.includes(name));
  await requireGroups(tx, runtime.settings, added);
  if ((await loadOwnerships(tx)).some(({ id, pattern }) => pattern === saved.pattern && id !== saved.id))
    throw new ServiceError("conflict", "This pattern has owners already. Edit those.");
  await tx.insert(ownerships).values(saved).onConflictDoUpdate({ target: ownerships.id, set: saved });
  return saved;
}

export function createOwnership(context: Context, input: z.infer<typeof newOwnership>): Promise<Ownership> {
  const { pattern, people = [], groups = [] } = input;
  return changeOwners(context, "create", async (tx) => {
    const saved = await save(tx, context, { id: randomId(), pattern, people, groups });
    return audited(tx, context, await ownersEvent(tx, "create", "named", saved), saved);
  });
}

export function editOwnership(context: Context, id: string, edit: z.infer<typeof ownershipEdit>): Promise<Ownership> {
  return changeOwners(context, "update", async (tx) => {
    const before = await requireOwnership(tx, id);
    requireUnchanged("This list of owners", before, edit);
    const { pattern = before.pattern, people = before.people, groups = before.groups } = edit;
    const saved = await save(tx, context, { id, pattern, people, groups }, before);
    return audited(tx, context, await ownersEvent(tx, "update", "changed", saved), saved);
  });
}

export function deleteOwnership(context: Context, id: string): Promise<void> {
  return changeOwners(context, "delete", async (tx) => {
    const removed = await requireOwnership(tx, id);
    await tx.delete(ownerships).where(eq(ownerships.id, id));
    return audited(tx, context, await ownersEvent(tx, "delete", "removed", removed));
  });
}
