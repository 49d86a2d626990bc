/** What the Apps screen shows. */

import { eq, sql } from "drizzle-orm";
import { appLabel } from "@/lib/core/terraform/workspace";
import { among } from "@/lib/platform/db/columns";
import type { Database } from "@/lib/platform/db/database";
import { KEEP_PLAN } from "@/lib/platform/db/prepared";
import type { Context } from "@/lib/platform/runtime/context";
import { type Departures, departuresIn } from "@/lib/state/apps/departures";
import { apps, ownWrites, type Summary, versions } from "@/lib/state/apps/tables";
import { type AppGroup, groupApps, isWithin, pageOfGroups, ungrouped } from "@/lib/state/browse/grouping";
import { type VersionJson, writerOf } from "@/lib/state/browse/version-json";
import { ownWriteOfVersion } from "@/lib/state/browse/versions";
import { type Concern, filtersMetBy, type HealthFilter, meetsAny, type TroubleKind, troubleKinds } from "./model";
import { type Drift, lastDriftCheck } from "./signals";
import { type AppLine, type Survey, surveyApps } from "./survey";

export const ACTIVITY_DAYS = 30;
const ALARMS_OF_EACH = 3;

export interface AppRow extends AppLine {
  pinned: boolean;
  headId: string | null;
  summary: Summary | null;
  writer: VersionJson["writer"];
  drift: Drift | null;
  /** What its unreviewed write took out of the state. */
  left: Departures | null;
  /** Versions a day, oldest first. */
  activity: number[];
}

export interface OverviewQuery {
  q: string;
  path: string;
  /** Also the retired apps. */
  all: boolean;
  /** Any of them. None lets every app through. */
  health?: readonly HealthFilter[];
  page: number;
}

/** The first few apps with one kind of trouble. */
export interface Alarms<App = AppRow> {
  kind: TroubleKind;
  total: number;
  first: { app: App; trouble: Concern<TroubleKind> }[];
}

export interface Overview extends Pick<Survey, "anyRefusedWrite" | "anyOpenRollback"> {
  total: number;
  /** How many apps are listed, on all pages. */
  listed: number;
  /** Of the apps that match the path and the text. */
  counts: Partial<Record<HealthFilter, number>>;
  pinned: AppRow[];
  groups: AppGroup<AppRow>[];
  pages: number;
  /** Of every app, whatever the query. */
  alarms: Alarms[];
}

const versionsByDaysAgo = sql<Record<string, number> | null>`(
  select json_object_agg(days_ago, written) from (
    select greatest(0, floor(extract(epoch from now() - stored_at) / 86400))::int as days_ago, count(*) as written
    from versions as recent
    where recent.app_id = apps.id and stored_at > now() - make_interval(days => ${ACTIVITY_DAYS}) group by 1) as days)`;

/** The costlier facts, for the lines on this page only. */
async function detailer(db: Database, shown: AppLine[], pinned: Set<string>): Promise<(line: AppLine) => AppRow> {
  const unreviewed = JSON.stringify(
    Object.fromEntries(shown.map((app) => [app.id, app.signals.unreviewed?.versionId])),
  );
  const rows = await db
    .select({
      id: apps.id,
      version: versions,
      ownWrite: ownWrites,
      drift: lastDriftCheck,
      byDaysAgo: versionsByDaysAgo,
      left: departuresIn(sql`array[${unreviewed}::jsonb ->> apps.id]`),
    })
    .from(apps)
    .leftJoin(versions, eq(versions.id, apps.headId))
    .leftJoin(ownWrites, ownWriteOfVersion)
    .where(
      among(
        apps.id,
        shown.map(({ id }) => id),
      ),
    )
    .prepare(KEEP_PLAN)
    .execute();
  const rowOf = new Map(rows.map((row) => [row.id, row]));
  return (line) => {
    const { version, ownWrite = null, drift = null, left = null, byDaysAgo } = rowOf.get(line.id) ?? {};
    return {
      ...line,
      drift,
      left,
      pinned: pinned.has(line.id),
      headId: version?.id ?? null,
      summary: version?.summary ?? null,
      writer: version ? writerOf({ version, ownWrite }) : null,
      activity: Array.from({ length: ACTIVITY_DAYS }, (_, day) => byDaysAgo?.[ACTIVITY_DAYS - 1 - day] ?? 0),
    };
  };
}

/** The newest of each kind come first, after drift with a high finding. Among locks, it is age that tells of a crash. */
function alarmsAmong(lines: AppLine[]): Alarms<AppLine>[] {
  const all = lines.flatMap((app) => app.health.troubles.map((trouble) => ({ app, trouble })));
  return troubleKinds.flatMap((kind) => {
    const age = ({ trouble }: (typeof all)[number]): number =>
      (trouble.since?.getTime() ?? 0) * (kind === "locked" ? 1 : -1);
    const high = ({ app }: (typeof all)[number]): number =>
      Number(kind === "drifted" && app.signals.drift?.severity === "high");
    const found = all
      .filter(({ trouble }) => trouble.kind === kind)
      .sort((a, b) => high(b) - high(a) || age(a) - age(b) || (a.app.id < b.app.id ? -1 : 1));
    return found.length > 0 ? { kind, total: found.length, first: found.slice(0, ALARMS_OF_EACH) } : [];
  });
}

function mentions(line: AppLine, word: string): boolean {
  if (word === line.id || word === `is:${line.status}`) return true;
  if (word.startsWith("is:") && filtersMetBy(line.health).some((filter) => word === `is:${filter}`)) return true;
  return `${appLabel(line)} ${line.workspace}`.toLowerCase().includes(word);
}

export async function getOverview(context: Context, query: OverviewQuery): Promise<Overview> {
  const { lines, pinned, ...flags } = await surveyApps(context);
  const { health: wanted = [] } = query;
  const words = query.q.toLowerCase().split(/\s+/).filter(Boolean);
  const matching = lines.filter((line) => isWithin(line, query.path) && words.every((word) => mentions(line, word)));
  const counts: Overview["counts"] = {};
  for (const { health } of matching)
    for (const filter of filtersMetBy(health)) counts[filter] = (counts[filter] ?? 0) + 1;
  // Someone who types a name wants that app, whatever has become of it.
  const listed = matching.filter(({ health }) =>
    wanted.length > 0 ? meetsAny(health, wanted) : query.all || words.length > 0 || health.status !== "retired",
  );
  const narrowed = words.length + wanted.length > 0;
  // A large group shows only a few of its apps, and those with trouble must be among them.
  const urgency = ({ health }: AppLine): number => Number(health.troubles.length > 0);
  const { groups, pages } = pageOfGroups(
    narrowed ? ungrouped(listed) : groupApps(listed, query.path, urgency),
    query.page,
  );
  const favourites =
    query.page === 1 && !narrowed ? (ungrouped(matching.filter(({ id }) => pinned.has(id)))[0]?.apps ?? []) : [];
  const alarms = alarmsAmong(lines);
  const shown = [
    favourites,
    ...groups.map((group) => group.apps),
    ...alarms.map(({ first }) => first.map(({ app }) => app)),
  ];
  const detail = await detailer(context.runtime.db, shown.flat(), pinned);
  return {
    ...flags,
    total: lines.length,
    listed: listed.length,
    counts,
    pinned: favourites.map(detail),
    groups: groups.map((group) => ({ ...group, apps: group.apps.map(detail) })),
    pages,
    alarms: alarms.map((of) => ({ ...of, first: of.first.map(({ app, trouble }) => ({ app: detail(app), trouble })) })),
  };
}
