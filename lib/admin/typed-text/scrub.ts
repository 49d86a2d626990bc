/** Masks all that was typed about an app again, with what is known now. */

import { eq, type SQL, sql } from "drizzle-orm";
import type { PgColumn } from "drizzle-orm/pg-core";
import { auditTexts } from "@/lib/access/audit/tables";
import { deliveries } from "@/lib/access/notifications/tables";
import { meantDeletions } from "@/lib/insight/health/tables";
import { inBatchesOf } from "@/lib/platform/db/bulk";
import type { Runtime } from "@/lib/platform/runtime/runtime";
import { versionReviews } from "@/lib/review/attribution/tables";
import { checkWaivers, planChecks } from "@/lib/review/check-results/tables";
import { driftAcceptances, driftChecks } from "@/lib/review/drift/tables";
import { explanations } from "@/lib/review/explanations/tables";
import { publications } from "@/lib/review/forges/tables";
import { applies, applyReports } from "@/lib/review/gate/tables";
import { changeSets } from "@/lib/review/membership/tables";
import { comments, reviews, setComments } from "@/lib/review/plans/review-tables";
import { planEvents, planRevisions, plans } from "@/lib/review/plans/tables";
import { locks, ownWrites, Part, versions } from "@/lib/state/apps/tables";
import { maskAndStore } from "@/lib/state/masking/mask-and-store";
import { maskingTasks } from "@/lib/state/masking/tasks";
import { appProfiles } from "@/lib/state/profile/tables";
import { refusedWrites } from "@/lib/writes/backend/tables";
import { rollbacks } from "@/lib/writes/rollback/tables";

const CHARACTERS_PER_BATCH = 1_000_000;

/** A table's columns of typed text, and its rows that are about the app. */
type Home = [columns: PgColumn[], rows: SQL];

/** A text comes before its copies, so that a copy made meanwhile is either masked already or still to be met. */
function homesOf(appId: string): Home[] {
  const ofPlans = sql`plan_id in (select id from plans where app_id = ${appId})`;
  const ownSets = sql`(select change_set_id from plans where app_id = ${appId})`;
  return [
    [[plans.title, plans.description, plans.ref, plans.commit, plans.pullRequest, plans.ciUrl], eq(plans.appId, appId)],
    [[changeSets.ref, changeSets.commit, changeSets.repository, changeSets.repositoryKey], sql`id in ${ownSets}`],
    [[applyReports.errors], sql`apply_id in (select id from applies where app_id = ${appId})`],
    [[applies.firstError], eq(applies.appId, appId)],
    [[publications.comment, publications.description], sql`substring(url from '[^/]*$') in ${ownSets}`],
    [[planRevisions.commit, planRevisions.ciUrl], ofPlans],
    [[planChecks.results, planChecks.costs], ofPlans],
    [[checkWaivers.reason], ofPlans],
    [[planEvents.text], ofPlans],
    [[comments.body, comments.anchor], ofPlans],
    [[comments.earlier], ofPlans],
    [[setComments.body, setComments.spots], sql`change_set_id in ${ownSets}`],
    [[setComments.earlier], sql`change_set_id in ${ownSets}`],
    [[reviews.body], ofPlans],
    [[versionReviews.planTitle, versionReviews.differences], eq(versionReviews.appId, appId)],
    [[explanations.reason, explanations.ticket], eq(explanations.appId, appId)],
    [[driftChecks.origin], eq(driftChecks.appId, appId)],
    [[driftAcceptances.reason], eq(driftAcceptances.appId, appId)],
    [[appProfiles.description, appProfiles.links], eq(appProfiles.appId, appId)],
    [[meantDeletions.reason], eq(meantDeletions.appId, appId)],
    [[rollbacks.reason, rollbacks.problem, rollbacks.ticked], eq(rollbacks.appId, appId)],
    [[ownWrites.reason], eq(ownWrites.appId, appId)],
    [[refusedWrites.reason, refusedWrites.summary], eq(refusedWrites.appId, appId)],
    [[locks.holder], sql`(source_id, key) in (select source_id, key from apps where id = ${appId})`],
    [[versions.writer], eq(versions.appId, appId)],
    [[auditTexts.texts], eq(auditTexts.appId, appId)],
    [[deliveries.notice], sql`strpos(notice, ${`"id":${JSON.stringify(appId)}`}) > 0`],
  ];
}

/** A cell is found again by its old value, so an edit or a redaction made meanwhile is never undone. */
interface Cell {
  column: PgColumn;
  rows: SQL;
  stored: string;
}

async function cellsOf({ db }: Runtime, [columns, rows]: Home): Promise<Cell[]> {
  const cells: Cell[] = [];
  for (const column of columns) {
    const found = await db.execute<{ stored: string }>(
      sql`select distinct ${column} as stored from ${column.table} where ${rows} and ${column} <> ''`,
    );
    for (const { stored } of found.rows) cells.push({ column, rows, stored });
  }
  return cells;
}

/** Says whether every cell that had to change was still as it had been read. */
function scrubCells(runtime: Runtime, appId: string, cells: Cell[]): Promise<boolean> {
  const texts = cells.map(({ column, stored }) => column.mapFromDriverValue(stored));
  return maskAndStore(
    runtime,
    Part.typedText,
    appId,
    (knowledge) => runtime.workers.background(maskingTasks.maskTypedText, { texts, knowledge }),
    async (tx, masked) => {
      let settled = true;
      for (const [index, { column, rows, stored }] of cells.entries()) {
        const scrubbed = column.mapToDriverValue((masked.texts as unknown[])[index]);
        if (scrubbed === stored) continue;
        const { rowCount } = await tx.execute(
          sql`update ${column.table} set ${sql.identifier(column.name)} = ${scrubbed} where ${rows} and ${column} = ${stored}`,
        );
        settled &&= Boolean(rowCount);
      }
      return settled;
    },
  );
}

export async function scrubTypedTextOf(runtime: Runtime, appId: string): Promise<void> {
  for (const home of homesOf(appId)) {
    for (let settled = false; !settled; ) {
      runtime.stopping.throwIfAborted();
      settled = true;
      for (const cells of inBatchesOf(
        await cellsOf(runtime, home),
        ({ stored }) => stored.length,
        CHARACTERS_PER_BATCH,
      ))
        settled = (await scrubCells(runtime, appId, cells)) && settled;
    }
  }
}
