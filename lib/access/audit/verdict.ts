import * as z from "zod";

export const headHash = z
  .string()
  .trim()
  .toLowerCase()
  .regex(/^[0-9a-f]{64}$/, "give the 64 hexadecimal characters that an earlier check printed");

export const verdictSchema = z.object({
  ok: z.boolean(),
  /** How many were found sound, counted from the first. */
  entries: z.int(),
  /** The newest entry's hash; null if the log is empty or broken. */
  head: z.string().nullable(),
  problem: z.object({ kind: z.enum(["altered", "missing", "cut"]), seq: z.int(), message: z.string() }).nullable(),
  message: z.string(),
  checkpoints: z
    .array(z.object({ place: z.string(), seq: z.int(), at: z.iso.datetime() }))
    .describe("The newest checkpoint of each place that the log was found to hold."),
  lossAccepted: z.boolean().describe("Entries were lost, and that was accepted."),
  limits: z.array(z.string()).describe("What the check could not rule out."),
});

export type Verdict = z.infer<typeof verdictSchema>;
export type Problem = NonNullable<Verdict["problem"]>;

/** Without a checkpoint, a log that was cut short looks like a whole one. */
export function headlineOf({ ok, checkpoints, lossAccepted }: Verdict): string {
  if (!ok) return "The audit log is broken";
  if (lossAccepted) return "The audit log lacks entries whose loss was accepted";
  if (checkpoints.length === 0) return "No altered entry was found";
  return `No entry was altered, and none was removed up to entry ${Math.max(...checkpoints.map(({ seq }) => seq))}`;
}
