import { and, isNotNull } from "drizzle-orm";
import * as z from "zod";
import { authorizeList } from "@/lib/access/acts/authorize";
import { appLabel } from "@/lib/core/terraform/workspace";
import { receiveDiff } from "@/lib/platform/diffs/large";
import { ServiceError } from "@/lib/platform/process/errors";
import { cached } from "@/lib/platform/runtime/cache";
import type { Context } from "@/lib/platform/runtime/context";
import type { Runtime } from "@/lib/platform/runtime/runtime";
import { type AppRef, appRef } from "@/lib/state/apps/app-ref";
import { APP_NAMED, getAppNamed } from "@/lib/state/apps/named";
import { visibleApps } from "@/lib/state/apps/service";
import type { Version } from "@/lib/state/apps/tables";
import { type App, apps } from "@/lib/state/apps/tables";
import { bodiesToShow, contentsOf } from "@/lib/state/browse/resources";
import { isReadable, versionOf } from "@/lib/state/browse/versions";
import type { EnvironmentDiff } from "./compare";
import type { StoredEnvironment } from "./tasks";
import { environmentTasks } from "./tasks";

export const comparisonQuery = z.object({
  a: z.string().describe(`${APP_NAMED} It is the old side of the diff.`),
  b: z.string().describe(APP_NAMED),
  from: z.string().optional().describe("A version of `a`. Default: its head."),
  to: z.string().optional().describe("A version of `b`. Default: its head."),
});

interface Side {
  app: App;
  version: Version;
}

export interface Comparison {
  a: Side;
  b: Side;
  diff: EnvironmentDiff;
}

async function openSide(context: Context, named: string, versionId: string | undefined): Promise<Side> {
  const app = await getAppNamed(context, named);
  const version = versionId || app.headId ? await versionOf(context.runtime, app, versionId || "head") : undefined;
  if (version?.status === "indexed") return { app, version };
  const why =
    version && !isReadable(version) ? `cannot be read. ${version.problem ?? ""}`.trim() : "has no state to compare.";
  throw new ServiceError("conflict", `${appLabel(app)} ${why} Its history lists its other versions.`, version?.status);
}

async function loadEnvironment({ db }: Runtime, { app, version }: Side): Promise<StoredEnvironment> {
  const { ids, outputsJson } = await contentsOf(db, version);
  const bodies = await bodiesToShow(db, app.id, ids);
  return { name: app.name, workspace: app.workspace, qualifier: app.qualifier, bodies, outputsJson };
}

export async function compareApps(context: Context, query: z.infer<typeof comparisonQuery>): Promise<Comparison> {
  const { runtime } = context;
  const [a, b] = await Promise.all([openSide(context, query.a, query.from), openSide(context, query.b, query.to)]);
  if (a.version.id === b.version.id)
    throw new ServiceError(
      "invalid",
      `Both sides are ${appLabel(a.app)}. Choose another app to compare it with.`,
      "same-app",
    );
  const key = `environments ${[a, b].map(({ app, version }) => [version.id, app.scrubsDone, appLabel(app)])}`;
  const diff = await cached(runtime, key, async () => {
    const sides = { a: await loadEnvironment(runtime, a), b: await loadEnvironment(runtime, b) };
    return receiveDiff<EnvironmentDiff>(await runtime.workers.run(environmentTasks.compareStoredEnvironments, sides));
  });
  return { a, b, diff };
}

/** The apps that have a state to compare, by key. */
export async function comparableApps(context: Context): Promise<AppRef[]> {
  await authorizeList(context, "the apps");
  const present = and(visibleApps(context), isNotNull(apps.stateId), isNotNull(apps.headStamp));
  return context.runtime.db.select(appRef).from(apps).where(present).orderBy(apps.key, apps.sourceId);
}
