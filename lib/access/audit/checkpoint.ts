/** A signed note, kept outside the database, of how far the log had come. */
import * as z from "zod";
import type { Runtime } from "@/lib/platform/runtime/runtime";
import { sign } from "./signature";
import type { AuditEntry } from "./tables";

/** Statehouse's own entries that bear on what a checkpoint means. */
export const RESTORE = "system.restore";
export const LOSS = "audit.loss";
export const ACCEPT = "audit.accept";

export const checkpointSchema = z.object({
  log: z.string().max(64),
  seq: z.int(),
  hash: z.string().max(64),
  /** The entry's time. */
  at: z.iso.datetime(),
  signature: z.string().max(64),
  /** Made with STATEHOUSE_SECRET, so it still says whose log this was once the database and its key are replaced. */
  owner: z.string().max(64),
});

export type Checkpoint = z.infer<typeof checkpointSchema>;

/** A restore begins a log of its own, so that a copy and its original can run side by side on one bucket. */
export function logId(hashKey: Buffer, restore?: Pick<AuditEntry, "hash">): string {
  return sign(hashKey, "log", restore?.hash ?? "").slice(0, 20);
}

function signatureOf(hashKey: Buffer, { log, seq, hash, at }: Omit<Checkpoint, "signature" | "owner">): string {
  return sign(hashKey, "checkpoint", JSON.stringify([log, seq, hash, at]));
}

export function ownerOf(secret: string, log: string): string {
  return sign(Buffer.from(secret), "owner", log);
}

export function checkpointOf(
  { hashKey, secret }: Pick<Runtime, "hashKey" | "secret">,
  log: string,
  entry: Pick<AuditEntry, "seq" | "hash" | "at">,
): Checkpoint {
  const content = { log, seq: entry.seq, hash: entry.hash, at: entry.at.toISOString() };
  return { ...content, signature: signatureOf(hashKey, content), owner: ownerOf(secret, log) };
}

export function isGenuine(hashKey: Buffer, checkpoint: Checkpoint): boolean {
  return signatureOf(hashKey, checkpoint) === checkpoint.signature;
}

function jsonOf(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

export function parseCheckpoint(text: string): Checkpoint | undefined {
  return checkpointSchema.safeParse(jsonOf(text)).data;
}

const logLine = z.object({ checkpoint: checkpointSchema, run: z.number() });

/** The last of each run of the server is enough: a run records in the log itself any loss that it sees. */
export async function checkpointsInLog(lines: AsyncIterable<string> | Iterable<string>): Promise<Checkpoint[]> {
  const lastOfRun = new Map<number, Checkpoint>();
  for await (const line of lines) {
    if (!line.includes('"checkpoint"')) continue;
    // `docker compose logs` and `journalctl` put a prefix before each line.
    const { data } = logLine.safeParse(jsonOf(line.slice(line.indexOf("{"))));
    const last = data && lastOfRun.get(data.run);
    if (data && !(last && last.at > data.checkpoint.at)) lastOfRun.set(data.run, data.checkpoint);
  }
  return [...lastOfRun.values()];
}
