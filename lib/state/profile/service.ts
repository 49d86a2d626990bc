import { isDeepStrictEqual } from "node:util";
import { and, eq, isNull } from "drizzle-orm";
import * as z from "zod";
import { audited, nothingDone } from "@/lib/access/acts/audited";
import { perform } from "@/lib/access/acts/authorize";
import { label } from "@/lib/access/auth/schemas";
import { users } from "@/lib/access/auth/tables";
import { isOwner, loadOwnerships, ownersOf, ownsApp } from "@/lib/access/owners/ownership";
import { can } from "@/lib/core/permissions/access";
import { NO_TEXT } from "@/lib/core/secrets/typed";
import { among } from "@/lib/platform/db/columns";
import type { Queryable } from "@/lib/platform/db/database";
import { expectedField, requireUnchanged } from "@/lib/platform/http/edit";
import { ServiceError } from "@/lib/platform/process/errors";
import type { Context } from "@/lib/platform/runtime/context";
import { getApp } from "@/lib/state/apps/service";
import type { App } from "@/lib/state/apps/tables";
import { storeTyped } from "@/lib/state/masking/typed-text";
import { appProfiles } from "./tables";

const link = z.strictObject({
  label: label(100),
  url: z.url({ protocol: /^https?$/, error: "must be an http or https address" }).max(2000),
});

const editable = { description: z.string().trim().max(1000), links: z.array(link).max(10) };

export const profileEdit = z.strictObject({ ...editable, ...expectedField(editable) }).partial();

export const profileJson = z.object({
  description: z.string(),
  links: z.array(z.object({ label: z.string(), url: z.string() })),
  owners: z.object({
    people: z.array(z.object({ id: z.string(), email: z.string(), name: z.string() })),
    groups: z.array(z.string()),
  }),
  canEdit: z.boolean().describe("The caller is an admin or an owner."),
});

export type Profile = z.infer<typeof profileJson>;

async function loadTexts(db: Queryable, appId: string): Promise<Omit<typeof appProfiles.$inferSelect, "appId">> {
  const [found] = await db.select().from(appProfiles).where(eq(appProfiles.appId, appId));
  return { description: found?.description ?? NO_TEXT, links: found?.links ?? [] };
}

/** The caller has authorised the app. */
async function profileOf({ runtime: { db }, actor }: Context, app: App): Promise<Profile> {
  const owners = ownersOf(await loadOwnerships(db), app);
  const people =
    owners.people.length === 0
      ? []
      : await db
          .select({ id: users.id, email: users.email, name: users.name })
          .from(users)
          .where(and(among(users.id, owners.people), isNull(users.disabledAt)))
          .orderBy(users.name, users.email);
  return {
    ...(await loadTexts(db, app.id)),
    owners: { people, groups: owners.groups },
    canEdit: can(actor, "admin") || isOwner(owners, actor),
  };
}

export async function getProfile(context: Context, appId: string): Promise<Profile> {
  return profileOf(context, await getApp(context, appId));
}

export async function editProfile(
  context: Context,
  appId: string,
  edit: z.infer<typeof profileEdit>,
): Promise<Profile> {
  const { runtime, actor } = context;
  const { expected, ...texts } = edit;
  const app = await getApp(context, appId);
  const act = { app, action: "app.describe" };
  await perform(context, { ...act, permission: "view", attempt: "edit the description of {app}" }, async () => {
    if (!can(actor, "admin") && !(await ownsApp(runtime.db, actor, app)))
      throw new ServiceError("forbidden", "Only an admin or an owner of this app can edit its description and links.");
    // Storing typed text locks the app's row.
    return storeTyped(runtime, app.id, texts, async (tx, typed) => {
      const before = await loadTexts(tx, app.id);
      requireUnchanged("This app", before, { ...typed, expected });
      const { description = before.description, links = before.links } = typed;
      if (isDeepStrictEqual({ description, links }, before)) return nothingDone();
      await tx
        .insert(appProfiles)
        .values({ appId: app.id, description, links })
        .onConflictDoUpdate({ target: appProfiles.appId, set: { description, links } });
      return audited(tx, context, { ...act, phrase: "edited the description and links of {app}" });
    });
  });
  return profileOf(context, app);
}
