/** A row of the change report. */
import * as z from "zod";
import { checkStatuses } from "@/lib/core/checks/model";
import { reviewOutcomes } from "@/lib/review/attribution/outcomes";
import { explanationSchema } from "@/lib/review/explanations/json";

const text = z.string().nullable();
const instant = z.iso.datetime();

export const changeSchema = z.object({
  id: z.string().describe("What an explanation goes by: the version's id, or one of a removal's own."),
  storedAt: instant.describe("For a removal, when Statehouse noticed it."),
  app: z.string(),
  appId: z.string(),
  appName: z.string(),
  appLabel: z.string(),
  external: z.boolean().describe("An apply to a state that Statehouse cannot read. `versionId` is then the apply's."),
  removed: z.boolean().describe("The newest version, `versionId`, was removed from the bucket."),
  versionId: z.string(),
  version: z.string(),
  indexed: z.boolean().describe("Whether it has a diff to open."),
  serial: z.number().nullable(),
  outcome: z.enum(reviewOutcomes),
  counts: z.object({ add: z.int(), change: z.int(), destroy: z.int() }).nullable(),
  planId: text,
  revision: z.int().nullable(),
  planTitle: text,
  planAuthor: text,
  pullRequest: text.describe("Its web address, or `#12` where only its number is known."),
  commit: text.describe("Of the revision that was applied, as is `ciUrl`."),
  ciUrl: text,
  approvers: z.array(z.string()).describe("Of the plan, or the second operator who confirmed a rollback."),
  approvals: z.array(z.object({ by: z.string(), at: instant.nullable() })).describe("The same people, with times."),
  rule: z
    .object({
      approvals: z.int().nullable().describe("Null if the log does not say what was in force."),
      words: z.string(),
      entries: z.array(z.int()).describe("The audit entries that set it. The default has none."),
    })
    .nullable()
    .describe("In force when the apply or rollback began, or else at `storedAt`. Null before Statehouse watched."),
  checks: z.array(z.object({ name: z.string(), status: z.enum(checkStatuses) })),
  waivers: z.array(z.object({ check: z.string(), by: z.string(), reason: z.string(), at: instant })),
  rollback: z
    .object({
      id: z.string(),
      to: z.string(),
      restored: z.int().nullable().describe("How many resources were restored. Null for a whole rollback."),
      requestedBy: z.string(),
      requestedAt: instant,
    })
    .nullable(),
  explanation: explanationSchema.nullable(),
  aroundGate: z.boolean(),
  writer: text,
  writerVerified: z.boolean().describe("Otherwise the writer is only what the client reported."),
  writerKind: z.enum(["user", "token", "system", "anonymous"]).nullable(),
  reportedWriter: text.describe("Who the client's lock said it was, whoever is credited."),
  reason: text,
});

export type Change = z.infer<typeof changeSchema>;
