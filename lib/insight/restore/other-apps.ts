/** Whether what a rollback or a restore brings back is managed by another app by now, as after a move between states. */
import { and, eq, ne, sql } from "drizzle-orm";
import { can } from "@/lib/core/permissions/access";
import { appLabel } from "@/lib/core/terraform/workspace";
import { listed } from "@/lib/core/text/words";
import { estateResources } from "@/lib/insight/estate/tables";
import { catchUp } from "@/lib/insight/estate/upkeep";
import { among } from "@/lib/platform/db/columns";
import type { Context } from "@/lib/platform/runtime/context";
import { currentSourceIds } from "@/lib/platform/runtime/runtime";
import { appPath } from "@/lib/state/apps/links";
import { apps } from "@/lib/state/apps/tables";
import { loadBodies, loadBodiesAcross } from "@/lib/state/apps/version-store";
import { labelsOf } from "@/lib/state/browse/resources";
import { type Preview, previewRollback } from "@/lib/writes/rollback/preview";
import type { Warning } from "@/lib/writes/rollback/warnings";
import { restoreTasks } from "./tasks";

const UNCHECKED: Warning = {
  code: "other-apps-unchecked",
  title: "Not every other app could be checked",
  message: "Statehouse is still reading them, so one may manage these resources by now. Reload in a moment.",
};

async function aboutOtherApps({ runtime, actor }: Context, appId: string, ids: string[]): Promise<Warning[]> {
  const { db, workers } = runtime;
  const warnings = (await catchUp(runtime)) ? [] : [UNCHECKED];
  const ours = [...(await loadBodies(db, appId, ids)).values()];
  const hashes = await workers.run(restoreTasks.hashesOfOwnIds, ours);
  const held = estateResources;
  const candidates = await db
    .select({ appId: held.appId, id: held.id })
    .from(held)
    .innerJoin(apps, eq(apps.id, held.appId))
    .where(
      and(
        sql`${held.wholes} && ${sql.param(hashes)}::int[]`,
        ne(held.appId, appId),
        among(apps.sourceId, currentSourceIds(runtime)),
      ),
    );
  const bodies = await loadBodiesAcross(db, candidates);
  const theirs = candidates.flatMap(({ appId, id }) => {
    const body = bodies.get(appId + id);
    return body ? [{ appId, body }] : [];
  });
  const matches = theirs.length > 0 ? await workers.run(restoreTasks.matchAcrossApps, { ours, theirs }) : [];
  if (matches.length === 0) return warnings;
  const managers = await db
    .select()
    .from(apps)
    .where(among(apps.id, [...new Set(matches.map((match) => match.appId))]))
    .orderBy(apps.key);
  const seen = managers.filter((app) => can(actor, "view", app));
  const names = [...seen.map(appLabel), ...(seen.length < managers.length ? ["an app that you cannot see"] : [])];
  const addresses = [...new Set(matches.map(({ address }) => address))];
  return warnings.concat({
    code: "managed-elsewhere",
    title: "Another app manages this now",
    message: `${listed(addresses)} ${addresses.length === 1 ? "is" : "are"} in the state of ${listed(names)}. Afterwards both apps would manage the same thing, and a destroy in one would break the other. Restore only the rest, or remove it from that state first.`,
    links: seen.map((app) => ({ label: appLabel(app), href: appPath(app.id) })),
  });
}

/** The ids of the instances whose objects come back to the state. */
async function returningIn({ runtime }: Context, { app, target, part, effects }: Preview): Promise<string[]> {
  if (part) return part.returning;
  const addresses = new Set(effects?.resurrected);
  if (addresses.size === 0) return [];
  return (await labelsOf(runtime, app, target)).filter(({ address }) => addresses.has(address)).map(({ id }) => id);
}

/** The preview of a rollback or a restore, with what only a view across apps can add. */
export async function previewAcrossApps(
  context: Context,
  appId: string,
  to: string,
  addresses?: readonly string[],
): Promise<Preview> {
  const preview = await previewRollback(context, appId, to, addresses);
  const { app, effects } = preview;
  const returning = await returningIn(context, preview);
  if (!effects || returning.length === 0) return preview;
  const warnings = [...(await aboutOtherApps(context, app.id, returning)), ...effects.warnings];
  return { ...preview, effects: { ...effects, warnings } };
}
