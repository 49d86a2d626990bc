import { asc, gt } from "drizzle-orm";
import * as z from "zod";
import type { Queryable } from "@/lib/platform/db/database";
import { hashEntry } from "./chain";
import { type AuditEntry, auditEntries } from "./tables";

/** Hashing this many takes a few milliseconds, and other requests run between batches. */
const BATCH = 1000;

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
});

export type Verdict = z.infer<typeof verdictSchema>;
type Problem = NonNullable<Verdict["problem"]>;
type Link = Pick<AuditEntry, "seq" | "hash">;

function problemWith(entry: AuditEntry, previous: Link): Problem | undefined {
  const seq = previous.seq + 1;
  if (entry.seq > seq) {
    const message =
      entry.seq === seq + 1 ? `Entry ${seq} is missing.` : `Entries ${seq} to ${entry.seq - 1} are missing.`;
    return { kind: "missing", seq, message };
  }
  if (entry.seq === seq && !Number.isNaN(entry.at.getTime()) && hashEntry(previous.hash, entry) === entry.hash) return;
  const message = `Entry ${entry.seq} was altered, or the one before it was replaced along with its hash.`;
  return { kind: "altered", seq: entry.seq, message };
}

function broken(entries: number, problem: Problem): Verdict {
  return { ok: false, entries, head: null, problem, message: problem.message };
}

/** `notedHead` is a head from an earlier check, which must still be in the chain. */
export async function verifyChain(db: Queryable, notedHead?: string, signal?: AbortSignal): Promise<Verdict> {
  let previous: Link = { seq: 0, hash: "" };
  let notedAt: number | undefined;
  let batch: AuditEntry[];
  do {
    signal?.throwIfAborted();
    batch = await db
      .select()
      .from(auditEntries)
      .where(previous.seq === 0 ? undefined : gt(auditEntries.seq, previous.seq))
      .orderBy(asc(auditEntries.seq))
      .limit(BATCH);
    for (const entry of batch) {
      const problem = problemWith(entry, previous);
      if (problem) return broken(previous.seq, problem);
      if (entry.hash === notedHead) notedAt = entry.seq;
      previous = entry;
    }
  } while (batch.length === BATCH);

  const entries = previous.seq;
  if (notedHead !== undefined && notedAt === undefined) {
    const message = `The noted head is not in the log, which ends at entry ${entries}. Its tail was cut or rewritten, or the hash is from another log.`;
    return broken(entries, { kind: "cut", seq: entries + 1, message });
  }
  const count = `${entries.toLocaleString("en")} ${entries === 1 ? "entry" : "entries"}`;
  const noted = notedAt === undefined ? "" : ` The noted head is entry ${notedAt}.`;
  return { ok: true, entries, head: previous.hash || null, problem: null, message: `${count} checked.${noted}` };
}
