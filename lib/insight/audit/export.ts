import type { AuditEntry } from "@/lib/access/audit/tables";
import { checksInWords } from "@/lib/core/checks/model";
import { streamedAttachment } from "@/lib/platform/http/attachment";
import { type CsvCell, csvResponse } from "@/lib/platform/http/csv";
import type { Change } from "./change";
import { entryJson } from "./json";
import type { ShownEntry } from "./shown";

export const entryColumns = [
  "seq",
  "at",
  "actor",
  "action",
  "outcome",
  "app",
  "sentence",
  "subject",
  "details",
  "ip",
  "userAgent",
  "actorKind",
  "actorId",
  "appId",
  "hash",
] as const;

/** New ones go last, since scripts read these by position. */
export const changeColumns = [
  "storedAt",
  "app",
  "version",
  "outcome",
  "add",
  "change",
  "destroy",
  "planTitle",
  "revision",
  "planAuthor",
  "approvers",
  "aroundGate",
  "writer",
  "writerVerified",
  "reason",
  "planId",
  "appId",
  "versionId",
  "writerKind",
  "reportedWriter",
  "appLabel",
  "waivers",
  "external",
  "id",
  "removed",
  "pullRequest",
  "commit",
  "ciUrl",
  "approvals",
  "rule",
  "ruleApprovals",
  "ruleEntries",
  "checks",
  "rollbackTo",
  "restored",
  "requestedBy",
  "requestedAt",
  "confirmedBy",
  "confirmedAt",
  "explanationStatus",
  "explanation",
  "ticket",
  "explainedBy",
  "explainedAt",
  "signedOffBy",
  "signedOffAt",
] as const;

export async function* mapped<From, To>(items: AsyncIterable<From>, convert: (item: From) => To): AsyncGenerator<To> {
  for await (const item of items) yield convert(item);
}

export function entryRow(entry: AuditEntry): CsvCell[] {
  const cells = { ...entryJson(entry), details: entry.details };
  return entryColumns.map((column) => cells[column]);
}

function explanationCells({ outcome, explanation }: Change): Record<string, CsvCell> {
  if (!explanation) return { explanationStatus: outcome === "unreviewed" ? "unexplained" : null, explanation: null };
  const { reason, ticket, by, at, signedOff } = explanation;
  return {
    explanationStatus: signedOff ? "signed-off" : "explained",
    explanation: reason,
    ticket,
    explainedBy: by,
    explainedAt: at,
    signedOffBy: signedOff?.by,
    signedOffAt: signedOff?.at,
  };
}

function rollbackCells({ rollback, approvals: [confirmed] }: Change): Record<string, CsvCell> {
  if (!rollback) return {};
  const { to, restored, requestedBy, requestedAt } = rollback;
  return { rollbackTo: to, restored, requestedBy, requestedAt, confirmedBy: confirmed?.by, confirmedAt: confirmed?.at };
}

export function changeRow(change: Change): CsvCell[] {
  const {
    counts,
    approvers,
    approvals,
    rule,
    checks,
    waivers,
    rollback: _rollback,
    explanation: _explanation,
    ...plain
  } = change;
  const cells: Record<string, CsvCell> = {
    ...plain,
    ...counts,
    approvers: approvers.join(", "),
    approvals: approvals.map(({ by, at }) => `${by} at ${at ?? "a time that is not known"}`).join("; "),
    rule: rule?.words,
    ruleApprovals: rule?.approvals,
    ruleEntries: rule?.entries.join(" "),
    checks: checksInWords(checks),
    waivers: waivers.map(({ check, by, reason, at }) => `${check}, by ${by}: ${reason} (${at})`).join("; "),
    ...rollbackCells(change),
    ...explanationCells(change),
  };
  return changeColumns.map((column) => cells[column]);
}

/** Holds every hashed field as it was recorded, so that an export can be checked without Statehouse. */
export function entryLine(entry: ShownEntry): string {
  const { sentence, subject, details } = entryJson(entry);
  const line = { ...entryJson(entry.recorded), sentence, shown: { subject, details }, masked: entry.masked };
  return `${JSON.stringify(line)}\n`;
}

export function auditFile(entries: AsyncIterable<ShownEntry>, format: "csv" | "jsonl"): Response {
  const filename = `audit-${new Date().toISOString().slice(0, 10)}.${format}`;
  if (format === "csv") return csvResponse(filename, entryColumns, mapped(entries, entryRow));
  return streamedAttachment(filename, "application/x-ndjson; charset=utf-8", mapped(entries, entryLine));
}

export function reportFile(changes: AsyncIterable<Change>, { from, to }: { from: string; to: string }): Response {
  return csvResponse(`changes-${from}-to-${to}.csv`, changeColumns, mapped(changes, changeRow));
}
