import { storable } from "@/lib/db/columns";
import type { Masked } from "@/lib/masking/knowledge";
import { maskState } from "@/lib/secrets/mask-state";
import type { Knowledge, Lessons, MaskingRules } from "@/lib/secrets/model";
import type { Check, Output } from "@/lib/terraform/model";
import { readState } from "@/lib/terraform/read";
import { isUnreadable, type UnreadableError } from "@/lib/terraform/unreadable";
import { contentDigest } from "@/lib/versions/content-digest";
import { type InstanceRow, toInstanceRow } from "@/lib/versions/instance-rows";
import { packDigests, unpackDigests } from "@/lib/versions/manifest";
import type { Version } from "@/lib/versions/tables";
import type { TaskTools } from "@/lib/workers/task";

export interface IndexedFile {
  fields: Partial<Version>;
  contents?: { manifest: Uint8Array; outputs: Output[]; checks: Check[] };
}

export interface IndexedFiles extends Masked {
  files: IndexedFile[];
  /** The instances that are not in `stored`. */
  rows: InstanceRow[];
}

function storableOrNull(text: string | null | undefined): string | null {
  return text ? storable(text) : null;
}

function describeUnreadable({ code, message, envelope }: UnreadableError): Partial<Version> {
  if (code === "empty") return { status: "empty", resources: 0 };
  const encrypted = code === "encrypted" || envelope !== undefined;
  return {
    status: encrypted ? "encrypted" : "unreadable",
    problem: message,
    encrypted,
    serial: envelope?.serial ?? null,
    lineage: storableOrNull(envelope?.lineage),
  };
}

function union(lists: string[][]): string[] {
  return [...new Set(lists.flat())];
}

/** Reads versions of one app. `stored` is a neighbour's manifest: those instances need no masking again. */
export function indexFiles(
  input: { files: Uint8Array[]; stored: Uint8Array; passphrase?: string; knowledge: Knowledge; previousRules?: MaskingRules },
  tools: TaskTools,
): IndexedFiles {
  const skip = new Set(unpackDigests(input.stored));
  const taught: Lessons[] = [];
  const rows: InstanceRow[] = [];
  const formerSecrets: string[][] = [];
  let { paths } = input.knowledge;

  const files = input.files.map((bytes): IndexedFile => {
    const digest = contentDigest(tools.hasher, bytes);
    try {
      const raw = readState(bytes, { passphrase: input.passphrase });
      const { state, ids, lessons } = maskState(raw, { ...tools, knowledge: { ...input.knowledge, paths } }, { skip });
      taught.push(lessons);
      if (input.previousRules) {
 const former = { ...tools, rules: input.previousRules, knowledge: { paths: [], digests: [] } };
 formerSecrets.push(maskState(raw, former, { skip: new Set(ids) }).lessons.learned.digests);
}
      paths = union([paths, lessons.learned.paths]);
      for (const instance of state.instances) {
        if (!skip.has(instance.id)) rows.push(toInstanceRow(instance));
        skip.add(instance.id);
      }
      return {
        fields: {
          status: "indexed",
          problem: null,
          contentDigest: digest,
          serial: state.serial,
          lineage: storableOrNull(state.lineage),
          terraformVersion: storableOrNull(state.terraformVersion),
          format: state.format,
          encrypted: state.encrypted,
          resources: ids.length,
        },
        contents: { manifest: new Uint8Array(packDigests(ids)), outputs: state.outputs, checks: state.checks },
      };
    } catch (error) {
      if (isUnreadable(error)) return { fields: { ...describeUnreadable(error), contentDigest: digest } };
      // The message of an unforeseen error might quote the file.
      const problem = `Statehouse failed on this file (${error instanceof Error ? error.name : "error"}). Please report it.`;
      return { fields: { status: "unreadable", problem, contentDigest: digest } };
    }
  });

  const lessons = {
    learned: { paths, digests: union(taught.map(({ learned }) => learned.digests)) },
    secrets: { raw: union(taught.map(({ secrets }) => secrets.raw)) },
    readable: union(taught.map(({ readable }) => readable)),
  };
  const secret = new Set(lessons.learned.digests);
  const released = union(formerSecrets).filter((digest) => !secret.has(digest));
  return { files, rows, lessons, released, several: taught.length > 1 };
}
