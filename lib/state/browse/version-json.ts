import * as z from "zod";
import type { HistoryEntry } from "./versions";

const count = z.number();

export const versionSchema = z.object({
  id: z.string(),
  serial: z.number().nullable(),
  lineage: z.string().nullable(),
  storedAt: z.date(),
  status: z.enum(["pending", "indexed", "unreadable", "encrypted", "archived", "empty", "deleted"]),
  problem: z.string().nullable(),
  gone: z.boolean().describe("The bucket no longer has it."),
  archived: z
    .boolean()
    .describe("Its file cannot be fetched, and `problem` has the remedy. It may be `indexed` all the same."),
  afterArchived: z.boolean().describe("The version before it was never read, so what this one changed is not known."),
  size: count,
  resources: count.nullable(),
  terraformVersion: z.string().nullable(),
  writer: z
    .object({
      who: z.string(),
      operation: z.string(),
      verified: z.boolean().describe("False when only the client's lock says so."),
    })
    .nullable(),
  rollback: z
    .object({
      to: z.string().nullable(),
      by: z.string(),
      reason: z.string().nullable(),
      part: z.string().optional().describe('Such as "3 resources", if only those were restored from `to`.'),
    })
    .nullable(),
  counts: z.object({ add: count, change: count, destroy: count, move: count, outputs: count }).nullable(),
});

export type VersionJson = z.infer<typeof versionSchema>;

export function writerOf({ version: { writer }, ownWrite, applier }: HistoryEntry): VersionJson["writer"] {
  if (ownWrite) {
    const operation = ownWrite.restoredPart ? "restore" : ownWrite.kind;
    return { who: applier ?? ownWrite.actorName, operation, verified: true };
  }
  if (applier) return { who: applier, operation: "OperationTypeApply", verified: true };
  return writer && { who: writer.who, operation: writer.operation, verified: false };
}

export function versionJson(entry: HistoryEntry): VersionJson {
  const { id, serial, lineage, storedAt, status, problem, gone, size, resources, terraformVersion, summary } =
    entry.version;
  const { ownWrite } = entry;
  return {
    ...{ id, serial, lineage, storedAt, status, problem, gone, size, resources, terraformVersion },
    archived: entry.version.problemCode === "archived",
    afterArchived: summary?.afterArchived ?? false,
    writer: writerOf(entry),
    rollback:
      ownWrite?.kind === "rollback"
        ? {
            to: ownWrite.restoredVersionId,
            by: ownWrite.actorName,
            reason: ownWrite.reason,
            part: ownWrite.restoredPart ?? undefined,
          }
        : null,
    counts:
      summary && !summary.afterArchived
        ? {
            add: summary.add,
            change: summary.change,
            destroy: summary.destroy,
            move: summary.move,
            outputs: summary.outputs,
          }
        : null,
  };
}
