import * as z from "zod";
import { label } from "@/lib/access/auth/schemas";
import { type Actor, type AppName, can } from "@/lib/core/permissions/access";
import type { ExplanationRow } from "./tables";

const WHY = "must say why this change was made without a review";

export const newExplanation = z.strictObject({
  reason: z.string(WHY).trim().min(1, WHY).max(2000, "must be at most 2,000 characters"),
  ticket: z
    .union([z.literal(""), label(500)])
    .nullish()
    .describe("Its number or its web address."),
  revision: z
    .int32()
    .min(0)
    .optional()
    .describe("The revision that was read, or 0 for none. If there is a later one, the answer is 409."),
});

export const newSignOff = z.strictObject({
  revision: z.int32().min(1).describe("The revision that was read. If there is a later one, the answer is 409."),
});

export const explanationSchema = z.object({
  revision: z.int(),
  reason: z.string(),
  ticket: z.string().nullable(),
  by: z.string(),
  at: z.iso.datetime(),
  signedOff: z.object({ by: z.string(), at: z.iso.datetime() }).nullable(),
  canSignOff: z.boolean().describe("False if it is signed off, or the caller wrote it or may not review this app."),
});

export type Explanation = z.infer<typeof explanationSchema>;

export function explanationJson(row: ExplanationRow, actor: Actor, app: AppName): Explanation {
  const { revision, reason, ticket, signedOffBy, signedOffAt } = row;
  const signedOff = signedOffBy && signedOffAt ? { by: signedOffBy, at: signedOffAt.toISOString() } : null;
  return {
    revision,
    reason,
    ticket,
    by: row.explainedBy,
    at: row.explainedAt.toISOString(),
    signedOff,
    canSignOff: !signedOff && can(actor, "review", app) && !row.authors.includes(actor.id),
  };
}
