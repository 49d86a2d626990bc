/** What an app's pages show of its unreviewed changes. The caller has authorised the app. */
import { and, desc, eq, isNull } from "drizzle-orm";
import { auditEntries } from "@/lib/access/audit/tables";
import { can } from "@/lib/core/permissions/access";
import { among } from "@/lib/platform/db/columns";
import { query, read } from "@/lib/platform/db/reads";
import type { Context } from "@/lib/platform/runtime/context";
import { versionReviews } from "@/lib/review/attribution/tables";
import type { App } from "@/lib/state/apps/tables";
import { type Explanation, explanationJson } from "./json";
import { type ExplanationRow, explanations, removalId } from "./tables";
import { isRemoval } from "./unreviewed";

/** An unreviewed change, as much as its buttons need. */
export interface Explainable {
  appId: string;
  changeId: string;
  explanation: Explanation | null;
  canExplain: boolean;
}

export interface Removal extends Explainable {
  /** Such as "the newest version (serial 8)". */
  what: string | null;
  seenAt: Date;
}

export const REMOVALS_SHOWN = 3;

function explainable({ actor }: Context, app: App, changeId: string, row: ExplanationRow | null): Explainable {
  const explanation = row && explanationJson(row, actor, app);
  return { appId: app.id, changeId, explanation, canExplain: can(actor, "comment", app) };
}

/** Those of these versions that are unreviewed, by id. */
export async function unreviewedAmong(
  context: Context,
  app: App,
  versionIds: string[],
): Promise<Map<string, Explainable>> {
  const { versionId, appId, outcome } = versionReviews;
  const rows = await read(
    context.runtime.db,
    query
      .select({ versionId, row: explanations })
      .from(versionReviews)
      .leftJoin(explanations, eq(explanations.changeId, versionId))
      .where(and(eq(appId, app.id), among(versionId, versionIds), eq(outcome, "unreviewed"))),
  );
  return new Map(rows.map(({ versionId, row }) => [versionId, explainable(context, app, versionId, row)]));
}

/** Those that nobody has explained come first, then the newest. One more than is shown says that there are more. */
export async function listRemovals(context: Context, app: App): Promise<Removal[]> {
  const changeId = removalId(auditEntries.seq);
  const rows = await read(
    context.runtime.db,
    query
      .select({ changeId, what: auditEntries.subjectLabel, seenAt: auditEntries.at, row: explanations })
      .from(auditEntries)
      .leftJoin(explanations, eq(explanations.changeId, changeId))
      .where(and(isRemoval, eq(auditEntries.appId, app.id)))
      .orderBy(desc(isNull(explanations.changeId)), desc(auditEntries.seq))
      .limit(REMOVALS_SHOWN + 1),
  );
  return rows.map(({ changeId, row, ...seen }) => ({ ...seen, ...explainable(context, app, changeId, row) }));
}
