import * as z from "zod";
import { stepStates } from "@/lib/core/applies/model";

export const applyState = z.enum(["running", "succeeded", "failed", "lost", "not-run"]);

const summary = z.object({
  planId: z.string(),
  revision: z.int(),
  state: applyState.describe("`lost`: the job fell silent."),
  problem: z.string().nullable(),
  firstError: z.string().nullable(),
  counts: z
    .record(z.enum(stepStates), z.int())
    .nullable()
    .describe("Null if the job has reported no progress. A move, an import or a forget alone is not counted."),
  complete: z.boolean().describe("The counts came with the outcome. Otherwise more may have happened since."),
});

export type ApplySummary = z.infer<typeof summary>;

export const setProgress = z.object({ applies: z.array(summary) });

const changeKey = z.string().describe("The change's `key` in the plan's diff.");

const applyDetail = summary.extend({
  seconds: z.int().describe("How long it ran, or has run."),
  errors: z.array(
    z.object({
      summary: z.string(),
      detail: z.string().optional(),
      address: z.string().optional(),
      file: z.string().optional(),
      line: z.int().optional(),
      key: changeKey.optional(),
    }),
  ),
  errorCount: z.int(),
  steps: z
    .array(
      z.object({
        key: changeKey,
        actions: z.array(z.string()),
        state: z.enum(stepStates),
        halfway: z.boolean().describe("Only the first of its two actions is done."),
        seconds: z.int().optional().describe("For how long it has been running."),
      }),
    )
    .describe("Failures first, and what is done last."),
});

export type ApplyDetail = z.infer<typeof applyDetail>;

export const planProgress = z.object({ apply: applyDetail.nullable().describe("Null if it has not been applied.") });

export const progressQuery = z.object({
  revision: z.coerce
    .number()
    .int()
    .min(1)
    .max(2 ** 31 - 1)
    .optional()
    .describe("By default, the latest."),
  state: z.enum(stepStates).optional().describe("Only the steps in this state."),
  offset: z.coerce.number().int().min(0).default(0),
  limit: z.coerce.number().int().min(0).max(500).default(50),
});
