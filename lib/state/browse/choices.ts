import { and, asc, desc, eq, gt, lte, ne, or, type SQL } from "drizzle-orm";
import { query, read } from "@/lib/platform/db/reads";
import type { Context } from "@/lib/platform/runtime/context";
import { getApp } from "@/lib/state/apps/service";
import { type Version, versions } from "@/lib/state/apps/tables";
import { versionLabel } from "@/lib/state/apps/version-words";

export interface VersionChoice {
  id: string;
  label: string;
  storedAt: Date;
  head: boolean;
  gone: boolean;
}

const NEAR = 25;

/** For a picker, newest first: the latest versions, and those around each chosen one. History has the rest. */
export async function versionChoices(
  context: Context,
  appId: string,
  chosen: (Version | undefined)[],
): Promise<VersionChoice[]> {
  const { id, status, serial, storedAt, position, gone } = versions;
  const choosable = and(
    eq(versions.appId, appId),
    or(ne(status, "deleted"), ...chosen.map((version) => version && eq(id, version.id))),
  );
  const some = (where: SQL | undefined, order: SQL) =>
    read(
      context.runtime.db,
      query
        .select({ id, status, serial, storedAt, position, gone })
        .from(versions)
        .where(and(choosable, where))
        .orderBy(order)
        .limit(NEAR),
    );
  const [app, ...runs] = await Promise.all([
    getApp(context, appId),
    some(undefined, desc(position)),
    ...chosen.flatMap((version) =>
      version
        ? [some(lte(position, version.position), desc(position)), some(gt(position, version.position), asc(position))]
        : [],
    ),
  ]);
  return [...new Map(runs.flat().map((row) => [row.id, row])).values()]
    .sort((a, b) => b.position - a.position)
    .map((row) => ({
      id: row.id,
      label: versionLabel(row),
      storedAt: row.storedAt,
      head: row.id === app.headId,
      gone: row.gone,
    }));
}
