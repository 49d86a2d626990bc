/** Every state change in a period, with what accounts for it. */

import * as z from "zod";
import { auditedAlone, withResult } from "@/lib/access/acts/audited";
import { authorizeList, perform } from "@/lib/access/acts/authorize";
import { loadRuleHistory } from "@/lib/insight/access-history/rules";
import { decodeCursor, type PageQuery, toPage } from "@/lib/platform/http/paging";
import type { Context } from "@/lib/platform/runtime/context";
import { reviewOutcomes } from "@/lib/review/attribution/outcomes";
import { type Change, changeSchema } from "./change";
import type { ReportFilter } from "./filter";
import { countChanges, type Start, selectChanges } from "./report-query";
import { changeOf } from "./report-row";
import { coverageOf, type Scope } from "./report-scope";

const EXPORT_BATCH = 2000;

export const reportSchema = z.object({
  from: z.string(),
  to: z.string(),
  app: z.object({ id: z.string(), label: z.string() }).nullable(),
  pattern: z.string().nullable(),
  apps: z.int().describe("How many apps it covers."),
  total: z.int().describe("This and the counts cover the whole period, on every page."),
  counts: z.record(z.enum(reviewOutcomes), z.int()),
  unreviewed: z
    .object({ unexplained: z.int(), explained: z.int(), signedOff: z.int() })
    .describe("They add up to `counts.unreviewed`: `explained` leaves out those that are signed off."),
  removals: z.int().describe("How many of the unreviewed were made by removing a newest version from the bucket."),
  unreadApps: z.int().describe("Apps whose history is not fully read."),
  externalApps: z.int().describe("Apps whose state is in no source. Only their applies through the gate are known."),
  offset: z.int().describe("How many changes come before this page."),
  items: z.array(changeSchema),
  next: z.string().nullable(),
});

export type ChangeReport = z.infer<typeof reportSchema>;

/** The rules are read after the rows, so that they reach up to the newest. */
async function readChanges(context: Context, scope: Scope, start: Start, limit: number): Promise<Change[]> {
  const rows = await selectChanges(context, scope, start, limit);
  const rules = await loadRuleHistory(context.runtime.db);
  return rows.map((row) => changeOf(row, rules, context.actor));
}

export async function changeReport(context: Context, query: ReportFilter & PageQuery): Promise<ChangeReport> {
  await authorizeList(context, "the change report");
  const { scope, appLabel, ...coverage } = await coverageOf(context, query);
  const offset = decodeCursor(query.cursor, z.int32().min(0)) ?? 0;
  const totals = await countChanges(context, scope);
  const changes = await readChanges(context, scope, { offset }, query.limit + 1);
  return {
    from: scope.from,
    to: scope.to,
    app: scope.app && appLabel ? { id: scope.app, label: appLabel } : null,
    pattern: scope.pattern ?? null,
    ...coverage,
    total: Object.values(totals.counts).reduce((sum, count) => sum + count, 0),
    ...totals,
    offset,
    ...toPage(changes, query.limit, () => offset + query.limit),
  };
}

/** Oldest first. */
export async function* everyChange(context: Context, scope: Scope): AsyncGenerator<Change> {
  let batch: Change[] = [];
  do {
    batch = await readChanges(context, scope, { after: batch.at(-1) }, EXPORT_BATCH);
    yield* batch;
  } while (batch.length === EXPORT_BATCH);
}

export async function exportChanges(
  context: Context,
  filter: ReportFilter,
): Promise<{ scope: Scope; changes: AsyncGenerator<Change> }> {
  const action = "audit.export";
  return perform(context, { permission: "view", action, attempt: "export the change report", app: "any" }, async () => {
    const { scope } = await coverageOf(context, filter);
    const event = { action, phrase: "began to export the change report", details: { format: "csv", ...scope } };
    return withResult(await auditedAlone(context, event), { scope, changes: everyChange(context, scope) });
  });
}
