import * as z from "zod";
import { findingSchema } from "@/lib/core/findings/schemas";
import { pathSchema } from "@/lib/core/terraform/schemas";
import { inJson, planMeta } from "@/lib/review/plans/meta";
import { appRefSchema } from "@/lib/state/apps/app-ref";
import { LONGEST_INTERVAL_HOURS } from "./model";
import { asideReasons, problems } from "./reading/model";

const fromFile = z.object({
  mode: z.enum(["normal", "refresh-only", "destroy"]).optional(),
  targeted: z.boolean().optional(),
  refreshed: z.boolean().optional(),
  lifecycles: z.record(z.string(), z.object({ ignored: z.array(pathSchema), dynamic: z.array(z.string()) })).optional(),
});

/** What an upload may say about its check. */
export const checkMeta = planMeta
  .pick({ repository: true, ref: true, commit: true, pullRequest: true, ciUrl: true })
  .extend(planMeta.pick({ providers: true, backend: true, lineage: true, serial: true }).shape)
  .extend({
    ref: planMeta.shape.ref.describe("The branch that was planned. A pull request's plan is refused."),
    file: inJson(fromFile).describe(
      "JSON: what only the plan file tells. Its `mode`, whether it is `targeted` or was `refreshed`, and its blocks' `lifecycles`.",
    ),
  });

export type CheckMeta = Partial<z.infer<typeof checkMeta>>;

const severity = findingSchema.shape.severity.nullable();

export const driftSummary = z.object({
  app: appRefSchema,
  url: z.string(),
  drifted: z
    .boolean()
    .nullable()
    .describe("Something changed outside Terraform, and is not accepted. Null until checked."),
  checkedAt: z.string().nullable().describe("When the plan was made."),
  since: z.string().nullable().describe("When it was first found drifted, or first found clean."),
  severity: severity.describe("Of the worst finding on drift that is not accepted."),
  counts: z.object({
    outside: z.int().describe("Resources with drift that is not accepted."),
    unapplied: z
      .int()
      .nullable()
      .describe("Resources with a change that is not yet applied. A refresh-only plan cannot say."),
    accepted: z.int().describe("Attributes whose drift is accepted."),
  }),
  findings: z.array(findingSchema).describe("On drift that is not accepted."),
  problem: z
    .object({ kind: z.enum(problems), at: z.string(), message: z.string() })
    .nullable()
    .describe("Why the latest plan could not show that the app is clean."),
  writtenSince: z.boolean().describe("The state has been written since the check."),
  overdue: z.boolean(),
  dueAt: z.string().nullable(),
  scheduled: z.boolean(),
  everyHours: z.int().nullable().describe("Null if it is learned from the checks."),
  submittedBy: z.string().nullable(),
  origin: z.object({ ref: z.string().optional(), commit: z.string().optional(), ciUrl: z.string().optional() }),
});

export type DriftSummary = z.infer<typeof driftSummary>;

const submittedCheck = driftSummary.extend({
  result: z
    .enum(["recorded", "incomplete", "superseded"])
    .describe(
      "An incomplete plan can add drift and clears none. A superseded one is older than the last, and changes nothing.",
    ),
});

export type SubmittedCheck = z.infer<typeof submittedCheck>;

export const attributeJson = z.object({
  id: z.string().describe("It names this attribute's drift to this value."),
  address: z.string(),
  deposed: z.string().optional(),
  path: pathSchema.describe("Empty for an object that was deleted."),
  label: z.string(),
  severity,
  since: z.string(),
  acceptance: z.object({ reason: z.string(), until: z.string(), by: z.string(), at: z.string() }).nullable(),
});

export type AttributeJson = z.infer<typeof attributeJson>;

export const driftJson = driftSummary.extend({
  attributes: z.array(attributeJson),
  notCounted: z.array(z.object({ address: z.string(), path: pathSchema, reason: z.enum(asideReasons) })),
});

export const driftPart = z.object({
  part: z.enum(["outside", "unapplied"]).default("outside").describe("`outside` has accepted drift too."),
});

export const newAcceptance = z.strictObject({
  attribute: z.string().max(100).describe("The `id` of one of the app's drifted attributes."),
  reason: z.string().trim().min(1, "say why this drift may stay").max(2000),
  until: z
    .union([z.iso.date(), z.iso.datetime({ offset: true })], "must be a date such as 2030-01-31, or a time")
    .describe("A date lasts to the end of that day in UTC."),
});

export const scheduleEdit = z
  .strictObject({
    scheduled: z.boolean().describe("False stops it from becoming overdue."),
    everyHours: z.int().min(1).max(LONGEST_INTERVAL_HOURS).nullable().describe("Null learns it from the checks."),
  })
  .partial();

/** What the routes that take a check share. */
export const checkUpload = {
  upload:
    "The output of `terraform show -json PLANFILE`, for a normal or a refresh-only plan, gzipped or not. Or a multipart form with that as its file `plan`, and any of the query parameters as its fields.",
  response: submittedCheck,
};
