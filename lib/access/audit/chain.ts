import { createHash } from "node:crypto";
import type { AuditEntry } from "./tables";

/** Covers every column and the entry before. Stored logs depend on this exact form. */
export function hashEntry(previousHash: string, entry: Omit<AuditEntry, "hash" | "signature">): string {
  const fields = [
    previousHash,
    entry.seq,
    entry.at.toISOString(),
    entry.actorKind,
    entry.actorId,
    entry.actorName,
    entry.ip,
    entry.userAgent,
    entry.action,
    entry.outcome,
    entry.phrase,
    entry.appId,
    entry.appKey,
    entry.appName,
    entry.subjectLabel,
    entry.subjectHref,
    entry.details,
  ];
  return createHash("sha256").update(JSON.stringify(fields)).digest("hex");
}

export function follows(previous: Pick<AuditEntry, "seq" | "hash">, entry: AuditEntry): boolean {
  const isNext = entry.seq === previous.seq + 1 && !Number.isNaN(entry.at.getTime());
  return isNext && hashEntry(previous.hash, entry) === entry.hash;
}
