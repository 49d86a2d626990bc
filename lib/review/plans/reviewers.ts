import { and, eq, isNull, or } from "drizzle-orm";
import { namedActor } from "@/lib/access/auth/actors";
import { authSettings, roleOf } from "@/lib/access/auth/settings";
import { grants, type HolderKind, users } from "@/lib/access/auth/tables";
import { type Actor, type AppName, can, type Grant } from "@/lib/core/permissions/access";
import { among } from "@/lib/platform/db/columns";
import type { Queryable } from "@/lib/platform/db/database";
import type { Settings } from "@/lib/platform/settings/settings";

/** Why a person's verdicts on an app's plans do not count any more, or null if they do. */
export type WhyBarred = (userId: string, app: AppName) => string | null;

/** Reads these people's present rights in two queries, which may be a transaction's. */
export async function loadReviewers(db: Queryable, settings: Settings, ids: string[]): Promise<WhyBarred> {
  const people = await db
    .select()
    .from(users)
    .where(and(among(users.id, ids), isNull(users.disabledAt)));
  const held = await db
    .select()
    .from(grants)
    .where(or(eq(grants.holderKind, "group"), among(grants.holder, ids)));
  const heldBy = (kind: HolderKind, names: string[]): Grant[] =>
    held.filter(({ holderKind, holder }) => holderKind === kind && names.includes(holder));
  const actors = new Map(
    people.map((user): [string, Actor] => {
      const groups = authSettings(settings).oidc ? user.groups : [];
      const own = [...heldBy("user", [user.id]), ...heldBy("group", groups)];
      return [user.id, { ...namedActor(user), role: roleOf(settings, user), grants: own }];
    }),
  );
  return (userId, app) => {
    const actor = actors.get(userId);
    if (!actor) return "Their account is disabled.";
    return can(actor, "review", app) ? null : "They may no longer review this app.";
  };
}
