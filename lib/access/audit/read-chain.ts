/** The half of a check that the database and the key can answer: every hash, and every signature. */
import type { Queryable } from "@/lib/platform/db/database";
import type { Keys } from "@/lib/platform/runtime/keys";
import { follows } from "./chain";
import { ACCEPT, LOSS, RESTORE } from "./checkpoint";
import { sign } from "./signature";
import type { AuditEntry } from "./tables";
import type { Problem } from "./verdict";
import { entriesAfter } from "./walk";

type Link = Pick<AuditEntry, "seq" | "hash">;

export interface Chain {
  /** The last entry that was found sound. */
  end: Link;
  problem?: Problem;
  /** How many entries, from the first, are from before entries were signed. */
  unsigned: number;
  firstSignedAt?: Date;
  /** The numbers of the wanted hashes that it holds. */
  held: Map<string, number>;
  /** Restores, losses and their acceptance. */
  events: AuditEntry[];
}

function brokenLink(entry: AuditEntry, previous: Link): Problem | undefined {
  const seq = previous.seq + 1;
  if (entry.seq > seq) {
    const message =
      entry.seq === seq + 1 ? `Entry ${seq} is missing.` : `Entries ${seq} to ${entry.seq - 1} are missing.`;
    return { kind: "missing", seq, message };
  }
  if (follows(previous, entry)) return undefined;
  const message = `Entry ${entry.seq} was altered, or the one before it was replaced along with its hash.`;
  return { kind: "altered", seq: entry.seq, message };
}

function badSignature({ seq, hash, signature }: AuditEntry, hashKey: Buffer): Problem | undefined {
  if (signature === sign(hashKey, "entry", hash)) return undefined;
  const message = `Entry ${seq} was altered, or not written by this Statehouse: its signature is ${signature ? "wrong" : "missing"}.`;
  return { kind: "altered", seq, message };
}

export async function readChain(
  db: Queryable,
  { hashKey, unsignedHead }: Keys,
  wanted: ReadonlySet<string | undefined>,
  signal?: AbortSignal,
): Promise<Chain> {
  const chain: Chain = { end: { seq: 0, hash: "" }, unsigned: 0, held: new Map(), events: [] };
  let signing = unsignedHead === "";
  for await (const entry of entriesAfter(db, undefined, signal)) {
    if (!signing && entry.signature !== null && unsignedHead !== undefined) break;
    signing ||= entry.signature !== null;
    const problem = brokenLink(entry, chain.end) ?? (signing ? badSignature(entry, hashKey) : undefined);
    if (problem) return { ...chain, problem };
    if (signing) chain.firstSignedAt ??= entry.at;
    else chain.unsigned = entry.seq;
    signing ||= entry.hash === unsignedHead;
    if (wanted.has(entry.hash)) chain.held.set(entry.hash, entry.seq);
    if ([RESTORE, LOSS, ACCEPT].includes(entry.action)) chain.events.push(entry);
    chain.end = entry;
  }
  if (signing || unsignedHead === undefined) return chain;
  const message = "The entries from before Statehouse began to sign them were cut or rewritten since.";
  return { ...chain, end: { seq: 0, hash: "" }, problem: { kind: "altered", seq: 1, message } };
}
