import { eq } from "drizzle-orm";
import * as z from "zod";
import { authorize } from "@/lib/access/acts/authorize";
import { grantJson, permissionName } from "@/lib/access/auth/schemas";
import { auditsByProvider, EVERYONE, grantedGroups, providedGroups, roleOf } from "@/lib/access/auth/settings";
import { accounts, grants, PASSWORD_PROVIDER, users } from "@/lib/access/auth/tables";
import { roles } from "@/lib/core/permissions/access";
import { ServiceError } from "@/lib/platform/process/errors";
import type { Context } from "@/lib/platform/runtime/context";
import { resetsByLink } from "./reset";

export const personJson = z.object({
  id: z.string(),
  email: z.string(),
  name: z.string(),
  aliases: z.array(z.string()).describe("Their other addresses and forge logins."),
  role: z.enum(roles).nullable().describe("The role that an admin gave."),
  groupRole: z.enum(roles).nullable().describe("The role that the person's groups bring."),
  groups: z.array(z.string()).describe("Those that the identity provider names."),
  localGroups: z.array(z.string()).describe("Those that an admin has put them in."),
  scopes: z.array(permissionName),
  auditorByGroup: z.boolean().describe("Whether one of their groups brings the audit permission."),
  grants: z.array(grantJson),
  status: z.enum(["active", "invited", "disabled"]).describe("Invited means with no way to sign in yet."),
  methods: z.array(z.enum(["password", "sso"])),
  resetsByLink: z.boolean().describe("Whether a reset gives a link. Otherwise they come back through single sign-on."),
  signedInAt: z.string().nullable(),
});

export type PersonJson = z.infer<typeof personJson>;

export async function listUsers(context: Context): Promise<PersonJson[]> {
  await authorize(context, { permission: "audit", action: "user.list", attempt: "see the list of people" });
  const { db, settings } = context.runtime;
  const people = await db.select().from(users).orderBy(users.email);
  const ways = await db.select({ userId: accounts.userId, providerId: accounts.providerId }).from(accounts);
  const held = await db.select().from(grants).where(eq(grants.holderKind, "user")).orderBy(grants.pattern);
  const auditing = (await db.select().from(grants).where(eq(grants.auditor, true))).map(({ holder }) => holder);
  return people.map((user) => {
    const groups = grantedGroups(settings, [...user.localGroups, ...providedGroups(settings, user)]);
    const methods = ways
      .filter(({ userId }) => userId === user.id)
      .map(({ providerId }) => (providerId === PASSWORD_PROVIDER ? "password" : "sso"));
    const own = held.filter(({ holder }) => holder === user.id).map(({ pattern, role }) => ({ pattern, role }));
    const byLink = resetsByLink(settings, user, {
      grants: own.length + user.localGroups.length > 0,
      password: methods.includes("password"),
    });
    // After a reset, their next single sign-on ties them to the provider again.
    if (!byLink && user.groups.length > 0) methods.push("sso");
    const enabledStatus = methods.length > 0 ? "active" : "invited";
    return {
      id: user.id,
      email: user.email,
      name: user.name,
      aliases: user.aliases,
      role: user.role,
      groupRole: roleOf(settings, { role: null, groups: user.groups }),
      groups: user.groups.filter((group) => group !== EVERYONE),
      localGroups: user.localGroups,
      scopes: user.scopes,
      auditorByGroup: auditsByProvider(settings, user.groups) || groups.some((group) => auditing.includes(group)),
      grants: own,
      status: user.disabledAt ? "disabled" : enabledStatus,
      methods: [...new Set(methods)].sort(),
      resetsByLink: byLink,
      signedInAt: user.signedInAt?.toISOString() ?? null,
    };
  });
}

export async function getUser(context: Context, id: string): Promise<PersonJson> {
  const person = (await listUsers(context)).find((candidate) => candidate.id === id);
  if (!person) throw new ServiceError("not-found", "There is no such person.");
  return person;
}
