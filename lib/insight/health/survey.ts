/** The health of every app that someone may see, in one query. */

import { type SQL, sql } from "drizzle-orm";
import { authorizeList } from "@/lib/access/acts/authorize";
import { executeKept } from "@/lib/platform/db/prepared";
import type { Context } from "@/lib/platform/runtime/context";
import { shared } from "@/lib/platform/runtime/runtime";
import { fingerprintOfApps, type Kept, nothingKept } from "@/lib/state/apps/fingerprint";
import { visibleApps } from "@/lib/state/apps/service";
import { appStatus } from "@/lib/state/apps/status";
import type { App, Version } from "@/lib/state/apps/tables";
import type { Groupable } from "@/lib/state/browse/grouping";
import { healthOf, type Judged } from "./judge";
import type { Health } from "./model";
import { failingSources, type Signals, signalsOfAll } from "./signals";

declare module "@/lib/platform/runtime/runtime" {
  interface Memory {
    appLines: Kept<Line[]>;
  }
}

interface Line extends Groupable, Judged {
  key: string;
  qualifier: string | null;
}

export interface AppLine extends Line {
  health: Health;
  signals: Signals;
}

type LineRow = Pick<App, "id" | "key" | "name" | "workspace" | "qualifier" | "stateId" | "sourceId"> &
  Pick<Version, "resources" | "problem"> & { status: Version["status"] | null; changedAt: string | null };

export interface Survey {
  lines: AppLine[];
  pinned: Set<string>;
  /** Whether there are any of these at all, so that a page need not ask for them each time. */
  anyRefusedWrite: boolean;
  anyOpenRollback: boolean;
}

type SurveyRow = Pick<Survey, "anyRefusedWrite" | "anyOpenRollback"> & {
  fingerprint: string;
  rows: LineRow[] | null;
  amiss: (Signals & { id: string })[];
  failing: string[];
  pinned: string[];
};

function lineRows(visible: SQL): SQL {
  return sql`(select coalesce(json_agg(line), '[]') from (
    select apps.id, key, name, workspace, qualifier, state_id as "stateId", source_id as "sourceId", head.*
    from apps left join lateral (select status, resources, problem, stored_at as "changedAt"
      from versions where id = apps.head_id limit 1) as head on true
    where ${visible}) as line)`;
}

function lineOf({ stateId, status, changedAt, ...row }: LineRow): Line {
  return {
    ...row,
    status: appStatus({ stateId, sourceId: row.sourceId }, status && { status }),
    changedAt: changedAt === null ? null : new Date(changedAt),
  };
}

/** What is amiss is read each time. A line for each app is sent only if the fingerprint is one that is not kept. */
export async function surveyApps(context: Context): Promise<Survey> {
  await authorizeList(context, "the apps");
  const { runtime, actor } = context;
  const visible = visibleApps(context);
  const kept = shared(runtime, "appLines", nothingKept);
  const known = new Map(kept.entries());
  const rows = await executeKept<SurveyRow>(
    runtime.db,
    sql`
    select fingerprint, ${signalsOfAll(visible)} as amiss, ${failingSources} as failing,
      case when fingerprint <> all(${sql.param([...known.keys()])}::text[]) then ${lineRows(visible)} end as rows,
      array(select app_id from pins where actor_id = ${actor.id}) as pinned,
      exists (select from refused_writes where dismissed_at is null) as "anyRefusedWrite",
      exists (select from rollbacks where status = 'awaiting' or unsettled) as "anyOpenRollback"
    from (select coalesce(${fingerprintOfApps}, 0)::text as fingerprint from apps where ${visible}) as seen`,
  );
  const { fingerprint, rows: fresh, amiss, failing, pinned, ...flags } = rows[0] as SurveyRow;
  const lines = fresh?.map(lineOf) ?? known.get(fingerprint) ?? [];
  if (fresh) kept.set(fingerprint, lines);
  const signalsOf = new Map(amiss.map((signals) => [signals.id, signals]));
  return {
    ...flags,
    pinned: new Set(pinned),
    lines: lines.map((line) => {
      const signals = signalsOf.get(line.id) ?? {};
      return { ...line, signals, health: healthOf(line, signals, failing) };
    }),
  };
}
