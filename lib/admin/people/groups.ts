import { and, arrayContains, eq, not, sql } from "drizzle-orm";
import * as z from "zod";
import { type Audited, audited, nothingDone } from "@/lib/access/acts/audited";
import { authorize, perform } from "@/lib/access/acts/authorize";
import type { AuditEvent } from "@/lib/access/audit/record";
import { personSubject } from "@/lib/access/auth/actors";
import { groupName } from "@/lib/access/auth/groups";
import { peopleTransaction } from "@/lib/access/auth/people-transaction";
import { EVERYONE, providedGroups } from "@/lib/access/auth/settings";
import { grants, groups, type User, users } from "@/lib/access/auth/tables";
import { loadOwnerships } from "@/lib/access/owners/ownership";
import { listed } from "@/lib/core/text/words";
import { among } from "@/lib/platform/db/columns";
import type { Queryable, Transaction } from "@/lib/platform/db/database";
import { expectedField, requireUnchanged } from "@/lib/platform/http/edit";
import { ServiceError } from "@/lib/platform/process/errors";
import type { Context } from "@/lib/platform/runtime/context";
import { randomId } from "@/lib/platform/runtime/ids";
import type { Settings } from "@/lib/platform/settings/settings";
import { loadRules } from "@/lib/review/plans/rules";
import { personIds, requireUsers } from "./named-people";

const members = personIds.describe("The ids of those whom an admin puts in it.");

export const newGroup = z.object({ name: groupName, members: members.default([]) });
export const groupEdit = z.strictObject({ members: members.optional(), ...expectedField({ members }) });

export const groupJson = z.object({
  id: z.string().nullable().describe("Null for one that only the identity provider has."),
  name: z.string(),
  members: z.array(z.string()).describe("The ids of those whom an admin has put in it."),
  providedMembers: z.array(z.string()).describe("Those whom the identity provider had in it at their last sign-in."),
});

export type GroupJson = z.infer<typeof groupJson>;

async function loadGroups(db: Queryable, settings: Settings): Promise<GroupJson[]> {
  const made = await db.select().from(groups);
  const byName = new Map<string, GroupJson>(
    made.map(({ id, name }) => [name, { id, name, members: [], providedMembers: [] }]),
  );
  for (const user of await db.select().from(users).orderBy(users.email)) {
    for (const name of user.localGroups) byName.get(name)?.members.push(user.id);
    for (const name of providedGroups(settings, user).filter((group) => group !== EVERYONE)) {
      const group = byName.get(name) ?? { id: null, name, members: [], providedMembers: [] };
      byName.set(name, group);
      group.providedMembers.push(user.id);
    }
  }
  return [...byName.values()].sort((a, b) => a.name.localeCompare(b.name, "en"));
}

export async function listGroups(context: Context): Promise<GroupJson[]> {
  await authorize(context, { permission: "audit", action: "group.list", attempt: "see the groups" });
  return loadGroups(context.runtime.db, context.runtime.settings);
}

async function requireGroup(tx: Transaction, settings: Settings, id: string): Promise<GroupJson> {
  const group = (await loadGroups(tx, settings)).find((one) => one.id === id);
  if (!group) throw new ServiceError("not-found", "There is no such group. GET /api/v1/groups lists them.");
  return group;
}

/** Gives an audit entry for each person who joins or leaves. */
async function setMembers(tx: Transaction, group: string, ids: string[]): Promise<AuditEvent[]> {
  await requireUsers(tx, ids);
  const [wanted, isMember] = [among(users.id, ids), arrayContains(users.localGroups, [group])];
  const joined = await tx
    .update(users)
    .set({ localGroups: sql`array_append(${users.localGroups}, ${group})` })
    .where(and(wanted, not(isMember)))
    .returning();
  const left = await tx
    .update(users)
    .set({ localGroups: sql`array_remove(${users.localGroups}, ${group})` })
    .where(and(not(wanted), isMember))
    .returning();
  const events = (people: User[], action: string, phrase: string): AuditEvent[] =>
    people.map((user) => ({ action, phrase, subject: personSubject(user), details: { group } }));
  return [
    ...events(joined, "group.join", "put {subject} in a group"),
    ...events(left, "group.leave", "took {subject} out of a group"),
  ];
}

function changeGroups<T>(
  context: Context,
  verb: string,
  work: (tx: Transaction, settings: Settings) => Promise<Audited<T>>,
): Promise<T> {
  const { runtime } = context;
  return perform(context, { permission: "admin", action: `group.${verb}`, attempt: "change the groups" }, () =>
    peopleTransaction(runtime, (tx) => work(tx, runtime.settings)),
  );
}

function groupEvent(verb: string, done: string, name: string): AuditEvent {
  const subject = { label: name, href: "/settings/groups" };
  return { action: `group.${verb}`, phrase: `${done} the group {subject}`, subject };
}

/** With the name of one of the identity provider's, it adds people to that group. */
export function createGroup(context: Context, input: z.input<typeof newGroup>): Promise<GroupJson> {
  const { name, members } = newGroup.parse(input);
  return changeGroups(context, "create", async (tx, settings) => {
    const taken = (await loadGroups(tx, settings)).find(
      (group) => group.name.toLowerCase() === name.toLowerCase() && (group.id !== null || group.name !== name),
    );
    if (taken) throw new ServiceError("conflict", `There is a group named ${taken.name} already. Edit that one.`);
    const id = randomId();
    await tx.insert(groups).values({ id, name });
    const events = [groupEvent("create", "made", name), ...(await setMembers(tx, name, members))];
    return audited(tx, context, events, await requireGroup(tx, settings, id));
  });
}

export function editGroup(context: Context, id: string, edit: z.infer<typeof groupEdit>): Promise<GroupJson> {
  return changeGroups(context, "update", async (tx, settings) => {
    const group = await requireGroup(tx, settings, id);
    requireUnchanged("This group", group, edit);
    const events = await setMembers(tx, group.name, edit.members ?? group.members);
    if (events.length === 0) return nothingDone(group);
    return audited(tx, context, events, await requireGroup(tx, settings, id));
  });
}

async function usesOf(tx: Transaction, name: string): Promise<string[]> {
  const rules = (await loadRules(tx)).filter(({ approvers }) => approvers.some(({ group }) => group === name));
  const owned = (await loadOwnerships(tx)).filter((ownership) => ownership.groups.includes(name));
  const granted = await tx
    .select()
    .from(grants)
    .where(and(eq(grants.holderKind, "group"), eq(grants.holder, name)))
    .orderBy(grants.pattern);
  return [
    ...rules.map(({ pattern }) => `the approval rule for ${pattern}`),
    ...owned.map(({ pattern }) => `the owners of ${pattern}`),
    ...granted.map(({ pattern }) => `the grant on ${pattern}`),
  ];
}

/** What named it would otherwise pass to the next group of that name. */
export function deleteGroup(context: Context, id: string): Promise<void> {
  return changeGroups(context, "delete", async (tx, settings) => {
    const { name, providedMembers } = await requireGroup(tx, settings, id);
    const uses = providedMembers.length > 0 ? [] : await usesOf(tx, name);
    if (uses.length > 0)
      throw new ServiceError("conflict", `This group is named by ${listed(uses)}. Take it out of there first.`);
    const events = await setMembers(tx, name, []);
    await tx.delete(groups).where(eq(groups.id, id));
    return audited(tx, context, [...events, groupEvent("delete", "removed", name)]);
  });
}
