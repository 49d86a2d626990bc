import { and, asc, eq, type SQL, sql } from "drizzle-orm";
import * as z from "zod";
import { authorize, authorizeList, recordRefusal } from "@/lib/access/acts/authorize";
import { permitted } from "@/lib/access/acts/visible";
import { can } from "@/lib/core/permissions/access";
import { among } from "@/lib/platform/db/columns";
import { prepareRead, query } from "@/lib/platform/db/reads";
import { decodeCursor, type Page, type PageQuery, toPage } from "@/lib/platform/http/paging";
import { ServiceError } from "@/lib/platform/process/errors";
import type { Context } from "@/lib/platform/runtime/context";
import { currentSourceIds } from "@/lib/platform/runtime/runtime";
import { type App, apps, type HeldLockRow, locks, type Version, versions } from "./tables";

/** The apps this actor may see, in the sources now configured. Every query that joins `apps` filters by it. */
export function visibleApps({ actor, runtime }: Context): SQL {
  return sql`(${among(apps.sourceId, currentSourceIds(runtime))} and ${permitted(actor, apps)})`;
}

/** For an app that was asked for by its id. It audits a refusal. */
export async function maySeeApp(context: Context, app: App): Promise<boolean> {
  if (!currentSourceIds(context.runtime).includes(app.sourceId)) return false;
  if (can(context.actor, "view", app)) return true;
  await recordRefusal(context, { action: "view", attempt: "see {app}", app }, "No access to this app.");
  return false;
}

/** A context that holds an app, and some of its versions, as a page has read them. */
export interface AppContext extends Context {
  known?: { app: App; versions: (Version | undefined)[] };
}

/** For the rest of a page that only reads: the services that it calls then take these in place of reading them again. */
export function withApp(context: Context, app: App, ...versions: (Version | undefined)[]): AppContext {
  return { ...context, known: { app, versions } };
}

export const readApp = prepareRead(["appId"], ({ appId }) => query.select().from(apps).where(eq(apps.id, appId)));

/** An app that the actor may not see is answered exactly as one that does not exist. */
export async function getApp(
  context: AppContext,
  appId: string,
  ifMissing = "There is no such app. GET /api/v1/apps lists them.",
): Promise<App> {
  const [app] = context.known?.app.id === appId ? [context.known.app] : await readApp(context.runtime.db, { appId });
  if (app && (await maySeeApp(context, app))) return app;
  await authorize(context, { permission: "view", action: "view", attempt: "see an app", app: "any" });
  throw new ServiceError("not-found", ifMissing);
}

export interface AppDetail {
  app: App;
  head: Version | undefined;
  locks: HeldLockRow[];
}

const readHead = prepareRead(["appId"], ({ appId }) =>
  query
    .select({ head: versions })
    .from(apps)
    .innerJoin(versions, and(eq(versions.appId, apps.id), eq(versions.id, apps.headId)))
    .where(eq(apps.id, appId)),
);

const readLocks = prepareRead(["appId"], ({ appId }) =>
  query
    .select({ lock: locks })
    .from(apps)
    .innerJoin(locks, and(eq(locks.sourceId, apps.sourceId), eq(locks.key, apps.key)))
    .where(eq(apps.id, appId)),
);

export async function getAppDetail(context: Context, appId: string): Promise<AppDetail> {
  const { db } = context.runtime;
  const [app, [found], held] = await Promise.all([
    getApp(context, appId),
    readHead(db, { appId }),
    readLocks(db, { appId }),
  ]);
  return { app, head: found?.head, locks: held.map(({ lock }) => lock) };
}

export async function listApps(
  context: Context,
  query: PageQuery & { key?: string; lineage?: string; ids?: string[] },
): Promise<Page<AppDetail>> {
  await authorizeList(context, "the apps");
  const { db } = context.runtime;
  const after = decodeCursor(query.cursor, z.tuple([z.string(), z.string()]));
  const rows = await db
    .select({ app: apps, head: versions })
    .from(apps)
    .leftJoin(versions, eq(versions.id, apps.headId))
    .where(
      and(
        visibleApps(context),
        after && sql`(${apps.key} collate "C", ${apps.id}) > (${after[0]}, ${after[1]})`,
        query.ids && among(apps.id, query.ids),
        query.key === undefined ? undefined : eq(apps.key, query.key),
        query.lineage === undefined ? undefined : eq(versions.lineage, query.lineage),
      ),
    )
    .orderBy(sql`${apps.key} collate "C"`, asc(apps.id))
    .limit(query.limit + 1);
  const held = await db
    .select()
    .from(locks)
    .where(
      among(
        locks.key,
        rows.map(({ app }) => app.key),
      ),
    );
  const details = rows.map(({ app, head }) => ({
    app,
    head: head ?? undefined,
    locks: held.filter((lock) => lock.key === app.key && lock.sourceId === app.sourceId),
  }));
  return toPage(details, query.limit, ({ app }) => [app.key, app.id]);
}
