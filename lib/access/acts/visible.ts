import { type AnyColumn, type SQL, sql } from "drizzle-orm";
import { type Actor, atLeast, can, type Permission, permissions } from "@/lib/core/permissions/access";
import { globsIn } from "@/lib/core/permissions/app-patterns";

function likePattern(pattern: string): string {
  return pattern.replace(/[\\%_]/g, "\\$&").replaceAll("*", "%");
}

interface AppColumns {
  key: AnyColumn | SQL;
  name: AnyColumn | SQL;
}

/** `matchesApp` as a condition on rows. */
export function matchingAny(globs: string[], app: AppColumns): SQL {
  const patterns = sql.param(globs.map(likePattern));
  return sql`(${app.name} like any(${patterns}::text[]) or ${app.key} like any(${patterns}::text[]))`;
}

/** `can` as a condition on rows that name an app. Every query over several apps needs it. */
export function permitted(actor: Actor, app: AppColumns, permission: Permission = "view"): SQL {
  if (can(actor, permission)) return sql`true`;
  if (!can(actor, permission, "any")) return sql`false`;
  const grants = actor.grants.filter((grant) => atLeast(grant.role, permissions[permission]));
  return matchingAny(
    grants.flatMap((grant) => globsIn(grant.pattern)),
    app,
  );
}
