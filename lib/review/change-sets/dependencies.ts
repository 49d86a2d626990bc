/** Dependencies between apps that no state shows: Terragrunt's, and those that an admin adds. */
import { eq, sql } from "drizzle-orm";
import * as z from "zod";
import { audited } from "@/lib/access/acts/audited";
import { type Act, authorizeList, perform } from "@/lib/access/acts/authorize";
import type { AuditEvent } from "@/lib/access/audit/record";
import { compareText } from "@/lib/core/terraform/address";
import { appLabel } from "@/lib/core/terraform/workspace";
import { among } from "@/lib/platform/db/columns";
import { ServiceError } from "@/lib/platform/process/errors";
import type { Context } from "@/lib/platform/runtime/context";
import { derivedId } from "@/lib/platform/runtime/ids";
import { type Dependency, dependenciesFrom, knownDependencies } from "@/lib/review/dependencies/graph";
import { refreshApps } from "@/lib/review/dependencies/needs";
import { addedDependencies } from "@/lib/review/dependencies/tables";
import { markOutdated } from "@/lib/review/plans/upstreams";
import { appRefSchema } from "@/lib/state/apps/app-ref";
import { APP_NAMED, getAppNamed } from "@/lib/state/apps/named";
import { visibleApps } from "@/lib/state/apps/service";
import { type App, apps } from "@/lib/state/apps/tables";

export const newDependency = z.object({
  app: z.string().min(1).max(2000).describe(APP_NAMED),
  after: z.string().min(1).max(2000).describe("Likewise, of the app that is applied first."),
});

export const dependencySchema = z.object({
  id: z.string(),
  app: appRefSchema,
  after: appRefSchema,
  origin: z.enum(["terragrunt", "admin"]),
});

export type ListedDependency = z.infer<typeof dependencySchema>;

function listed(app: App, after: App, origin: Dependency["origin"]): ListedDependency {
  return dependencySchema.parse({ id: derivedId("dependency", app.id, after.id, origin), app, after, origin });
}

/** Those of which the actor may see both apps. */
export async function listDependencies(context: Context): Promise<ListedDependency[]> {
  await authorizeList(context, "the dependencies between apps");
  const { db } = context.runtime;
  const { rows } = await db.execute<Dependency>(sql`
    select distinct app_id as "appId", upstream_id as "upstreamId", origin from ${knownDependencies} as known
    where app_id <> upstream_id`);
  const named = among(apps.id, [...new Set(rows.flatMap(({ appId, upstreamId }) => [appId, upstreamId]))]);
  const visible = new Map(
    (
      await db
        .select()
        .from(apps)
        .where(sql`${named} and ${visibleApps(context)}`)
    ).map((app) => [app.id, app]),
  );
  return rows
    .flatMap(({ appId, upstreamId, origin }) => {
      const [app, after] = [visible.get(appId), visible.get(upstreamId)];
      return app && after ? listed(app, after, origin) : [];
    })
    .sort(
      (a, b) => compareText(a.after.key, b.after.key) || compareText(a.app.key, b.app.key) || compareText(a.id, b.id),
    );
}

const act: Act = { permission: "admin", action: "rule.dependency", attempt: "change the dependencies between apps" };

/** It names no app as its own, so that only those who see every app see both names. */
function eventOf(verb: "added" | "removed", { app, after }: ListedDependency): AuditEvent {
  return {
    action: verb === "added" ? "rule.add-dependency" : "rule.remove-dependency",
    phrase: `${verb} the dependency {subject}`,
    subject: { label: `${appLabel(app)} after ${appLabel(after)}`, href: `/estate/outputs?app=${app.id}` },
  };
}

export async function addDependency(context: Context, given: z.infer<typeof newDependency>): Promise<ListedDependency> {
  const { runtime } = context;
  const added = await perform(context, act, async () => {
    const [app, after] = [await getAppNamed(context, given.app), await getAppNamed(context, given.after)];
    if (app.id === after.id) throw new ServiceError("invalid", "An app cannot come after itself. Choose two apps.");
    await refreshApps(runtime, [after.id]);
    const dependency = listed(app, after, "admin");
    return runtime.db.transaction(async (tx) => {
      if ((await dependenciesFrom(tx, [after.id])).some(({ upstreamId }) => upstreamId === app.id)) {
        const message = `${appLabel(after)} already comes after ${appLabel(app)}, so neither could go first. Remove that dependency first.`;
        throw new ServiceError("conflict", message, "cycle");
      }
      const made = await tx
        .insert(addedDependencies)
        .values({ id: dependency.id, appId: app.id, upstreamId: after.id })
        .onConflictDoNothing()
        .returning();
      if (made.length === 0) throw new ServiceError("conflict", "This dependency has already been added.", "exists");
      return audited(tx, context, eventOf("added", dependency), dependency);
    });
  });
  await markOutdated(runtime, { upstreamIds: [added.after.id] });
  return added;
}

/** A plan that it has made stale stays so. */
export function removeDependency(context: Context, id: string): Promise<void> {
  return perform(context, act, async () => {
    const dependency = (await listDependencies(context)).find((known) => known.id === id);
    if (!dependency)
      throw new ServiceError("not-found", "There is no such dependency. GET /api/v1/dependencies lists them.");
    if (dependency.origin !== "admin")
      throw new ServiceError(
        "conflict",
        "This one is Terragrunt's. Remove it there, and submit the unit's plan.",
        "terragrunt",
      );
    return context.runtime.db.transaction(async (tx) => {
      await tx.delete(addedDependencies).where(eq(addedDependencies.id, id));
      await tx.execute(sql`
        delete from plan_reads where origin = 'admin' and upstream_id = ${dependency.after.id}
          and plan_id in (select id from plans where app_id = ${dependency.app.id})`);
      return audited(tx, context, eventOf("removed", dependency));
    });
  });
}
