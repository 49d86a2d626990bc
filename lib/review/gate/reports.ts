/** Takes in what a job says of its apply: progress by resource, and the tool's errors. */
import { eq, lt } from "drizzle-orm";
import * as z from "zod";
import {
  type ApplyError,
  countSteps,
  LETTERS,
  LONGEST_DETAIL,
  LONGEST_PLACE,
  LONGEST_SUMMARY,
  MOST_ERRORS,
  MOST_TIMED,
  type ProgressReport,
  statesAtEnd,
} from "@/lib/core/applies/model";
import { isExternal } from "@/lib/core/terraform/external-state";
import type { Queryable, Transaction } from "@/lib/platform/db/database";
import { describeError } from "@/lib/platform/process/errors";
import { type Runtime, sourceOf } from "@/lib/platform/runtime/runtime";
import { loadPackedPlan } from "@/lib/review/plans/store";
import { draftAll } from "@/lib/state/masking/mask-and-store";
import { admitTyped } from "@/lib/state/masking/typed-text";
import { findApp } from "@/lib/state/sync/record-history";
import { refreshApp } from "@/lib/state/sync/refresh";
import { type Apply, type ApplyReportRow, applyReports } from "./tables";
import { gateTasks, type MaskedErrors } from "./tasks";

const MOST_CHANGES = 500_000;
const count = z
  .int()
  .min(0)
  .max(2 ** 31 - 1);
const position = count.describe("From 0, among the `resource_changes` that have an action, a move or an import.");
const lettersInWords = Object.entries(LETTERS).map(([name, letter]) => `\`${letter}\` ${name}`);

export const progressReport = z.object({
  sequence: count.min(1).describe("Rises with each report. An earlier one is ignored."),
  states: z
    .string()
    .max(MOST_CHANGES)
    .regex(new RegExp(`^[${Object.values(LETTERS).join("")}]*$`), "has a letter that stands for no state")
    .describe(`A letter for each change: ${lettersInWords.join(", ")}.`),
  running: z
    .array(z.object({ change: position, seconds: count }))
    .max(MOST_TIMED)
    .default([]),
});

export const failureFields = {
  progress: progressReport.optional().describe("As it stood at the end."),
  errors: z
    .array(
      z.object({
        summary: z.string().max(LONGEST_SUMMARY),
        detail: z.string().max(LONGEST_DETAIL).optional(),
        address: z.string().max(LONGEST_PLACE).optional(),
        file: z.string().max(LONGEST_PLACE).optional(),
        line: count.optional(),
        change: position.optional(),
      }),
    )
    .max(MOST_ERRORS)
    .optional()
    .describe("The tool's first errors. Mask them before sending: the server knows only some of the job's secrets."),
  errorCount: count.optional().describe("Of all its errors."),
};

type ProgressColumns = Pick<ApplyReportRow, "states" | "counts" | "running">;

function columnsOf(states: string, running: ProgressReport["running"] = []): ProgressColumns {
  const now = Date.now();
  return {
    states,
    counts: countSteps(states),
    running: running.map(({ change, seconds }) => ({ change, since: now - seconds * 1000 })),
  };
}

export async function storeProgress(db: Queryable, applyId: string, report: ProgressReport): Promise<void> {
  const row = { sequence: report.sequence, ...columnsOf(report.states, report.running) };
  await db
    .insert(applyReports)
    .values({ applyId, ...row })
    .onConflictDoUpdate({ target: applyReports.applyId, set: row, setWhere: lt(applyReports.sequence, row.sequence) });
}

type Errors = Pick<MaskedErrors, "errors" | "firstError">;

const NO_ERRORS: Errors = { errors: [], firstError: null };

/** It locks the app's row, so call it before the plan's is locked. */
export type AdmitErrors = (tx: Transaction) => Promise<Errors>;

/** Errors that cannot be masked are dropped: the outcome must be recorded all the same. */
export async function draftErrors(runtime: Runtime, apply: Apply, errors: ApplyError[]): Promise<AdmitErrors> {
  const warn = (error: unknown): void => runtime.log.warn({ apply: apply.id }, describeError(error));
  if (errors.length === 0) return async () => NO_ERRORS;
  try {
    // What the apply generated is in the state that it wrote, and a message that has been sent cannot be masked later.
    const app = await findApp(runtime.db, apply.appId);
    if (app && !isExternal(app)) await refreshApp(runtime, sourceOf(runtime, app), app.key).catch(warn);
    const packed = await loadPackedPlan(runtime.db, apply.planId, apply.revision);
    const [draft] = await draftAll(runtime, [apply.appId], (all) =>
      Promise.all(all.map((knowledge) => runtime.workers.run(gateTasks.maskErrors, { errors, packed, knowledge }))),
    );
    if (draft) return (tx) => admitTyped(tx, runtime, draft);
  } catch (error) {
    warn(error);
  }
  return async () => NO_ERRORS;
}

/** No report of progress can follow the one that comes with the outcome. */
const LAST_SEQUENCE = 2 ** 31 - 1;

export async function storeEnding(
  tx: Transaction,
  { id: applyId, state }: Apply,
  { progress, errors, errorCount = 0 }: { progress?: ProgressReport; errors: ApplyError[]; errorCount?: number },
): Promise<void> {
  const [before] = await tx.select().from(applyReports).where(eq(applyReports.applyId, applyId));
  const states = progress?.states ?? before?.states;
  const row = {
    ...(states && columnsOf(statesAtEnd(states, state === "succeeded"))),
    sequence: LAST_SEQUENCE,
    complete: progress !== undefined || state === "succeeded",
    errors,
    errorCount: Math.max(errorCount, errors.length),
  };
  await tx
    .insert(applyReports)
    .values({ applyId, ...row })
    .onConflictDoUpdate({ target: applyReports.applyId, set: row });
}
