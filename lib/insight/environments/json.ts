import * as z from "zod";
import { diffSchema } from "@/lib/core/report/schemas";

const count = z.int();

export const comparisonSchema = diffSchema
  .extend({
    summary: z.object({ onlyInA: count, onlyInB: count, different: count, alike: count, foldedValues: count }),
  })
  .describe("A diff from `a` to `b`. Differences that two environments must have carry `noise: true`.");

export type ComparisonJson = z.infer<typeof comparisonSchema>;
