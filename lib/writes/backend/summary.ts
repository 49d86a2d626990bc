import * as z from "zod";
import { actionSchema, countsSchema } from "@/lib/core/diff/schemas";

/** What a refused write would have changed. It holds no attribute value, and no instance key, since one may be a secret. */
export const refusedSummarySchema = z.object({
  serial: z.number().nullable(),
  resources: z.int().nullable().describe("Null if the file cannot be read."),
  counts: countsSchema.nullable().describe("Against what was stored at the time. Null if either side cannot be read."),
  changes: z.array(z.object({ action: actionSchema, resource: z.string(), instances: z.int() })),
  changesLeftOut: z.int(),
  problem: z.string().nullable(),
});

export type RefusedSummary = z.infer<typeof refusedSummarySchema>;
