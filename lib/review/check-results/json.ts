import * as z from "zod";
import { checkStatuses, checkTools } from "@/lib/core/checks/model";

const costSchema = z.object({ monthly: z.number().describe("What it adds each month."), currency: z.string() });

const headSchema = z.object({ name: z.string(), status: z.enum(checkStatuses) });

export const checkSummarySchema = z.object({
  checks: z.array(headSchema),
  cost: costSchema.nullable().describe("Null without an estimate, or with estimates in two currencies."),
});

export const totalCostSchema = z.object({
  totals: z.array(costSchema).describe("One for each currency."),
  unknown: z.int().describe("How many plans with changes have no estimate."),
});

const place = {
  address: z.string().optional().describe("Only where it is known to be one resource of the plan."),
  label: z.string().optional().describe("Otherwise, what the tool calls the resource."),
};

const resultSchema = z.object({
  message: z.string(),
  ...place,
  unchanged: z.literal(true).optional().describe("The plan leaves that resource as it is."),
  failed: z.boolean().describe("False for a warning."),
  rule: z.string().optional(),
  severity: z.string().optional(),
  location: z.string().optional(),
  url: z.string().optional(),
});

export const checkJsonSchema = headSchema.extend({
  tool: z.enum(checkTools).describe("`opa` is the server's own run of its policies."),
  counts: z.object({ failed: z.int(), warned: z.int(), passed: z.int().nullable() }),
  results: z.array(resultSchema).describe("Failures first, and at most 10,000."),
  cost: costSchema
    .extend({
      before: z.number().optional(),
      after: z.number().optional(),
      unpriced: z.int().describe("Resources that the estimate leaves out."),
      resources: z.array(z.object({ ...place, monthly: z.number() })),
    })
    .nullable(),
  attachedBy: z.string().nullable(),
  attachedAt: z.string(),
  carriedFrom: z
    .object({ planId: z.string(), revision: z.int() })
    .nullable()
    .describe("The revision with the same changes that the report came with, if not this one."),
  waiver: z
    .object({ by: z.string(), email: z.string(), reason: z.string(), at: z.string(), revision: z.int() })
    .nullable(),
});

export type CheckJson = z.infer<typeof checkJsonSchema>;
