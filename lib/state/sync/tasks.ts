import { type MaskedStates, maskStates } from "@/lib/core/secrets/mask-state";
import type { Knowledge, MaskingRules } from "@/lib/core/secrets/model";
import type { Check, Output } from "@/lib/core/terraform/model";
import type { Passphrase } from "@/lib/core/terraform/passphrase";
import { readState } from "@/lib/core/terraform/read";
import { isUnreadable, type UnreadableError } from "@/lib/core/terraform/unreadable";
import { storable } from "@/lib/platform/db/columns";
import { ServiceError } from "@/lib/platform/process/errors";
import type { TaskTools } from "@/lib/platform/workers/task";
import { defineTasks, maskingContext } from "@/lib/platform/workers/task";
import { contentDigest } from "@/lib/state/apps/content-digest";
import { type EncodedRows, encodeInstances } from "@/lib/state/apps/instance-rows";
import { packDigests, unpackDigests } from "@/lib/state/apps/manifest";
import type { Version } from "@/lib/state/apps/tables";
import type { Masked } from "@/lib/state/masking/mask-and-store";
import type { Relearned } from "@/lib/state/masking/rules";

export interface IndexedFile {
  fields: Partial<Version>;
  contents?: { manifest: Uint8Array; outputs: Output[]; checks: Check[] };
}

export interface IndexedFiles extends Masked {
  files: IndexedFile[];
  /** The instances that are not in `stored`. */
  rows: EncodedRows[];
  relearned?: Relearned;
}

function storableOrNull(text: string | null | undefined): string | null {
  return text ? storable(text) : null;
}

function describeUnreadable({ code, message, fault, envelope }: UnreadableError): Partial<Version> {
  if (code === "empty") return { status: "empty", resources: 0 };
  const encrypted = code === "encrypted" || envelope !== undefined;
  return {
    status: encrypted ? "encrypted" : "unreadable",
    problem: fault ? `${fault} If it is the current state, roll back to a readable version.` : message,
    problemCode: code,
    encrypted,
    serial: envelope?.serial ?? null,
    lineage: storableOrNull(envelope?.lineage),
  };
}

interface IndexInput {
  files: Uint8Array[];
  /** A neighbour's manifest: those instances need no masking again. */
  stored: Uint8Array;
  passphrase?: Passphrase;
  knowledge: Knowledge;
  /** Given when the files are read again and rules have been changed or removed. */
  previousRules?: MaskingRules;
}

function describeState({ state, ids }: MaskedStates["states"][number]): IndexedFile {
  return {
    fields: {
      status: "indexed",
      problem: null,
      problemCode: null,
      serial: state.serial,
      lineage: storableOrNull(state.lineage),
      terraformVersion: storableOrNull(state.terraformVersion),
      format: state.format,
      encrypted: state.encrypted,
      resources: ids.length,
    },
    contents: { manifest: new Uint8Array(packDigests(ids)), outputs: state.outputs, checks: state.checks },
  };
}

function relearned(former: MaskedStates, present: MaskedStates): Relearned {
  const kept = new Set(present.secretDigests());
  return { kept: [...kept], released: former.secretDigests().filter((digest) => !kept.has(digest)) };
}

function index({ files, stored, passphrase, knowledge, previousRules }: IndexInput, tools: TaskTools): IndexedFiles {
  const cache = files.length > 1 ? new Map() : undefined;
  const read = files.map((bytes) => {
    try {
      return readState(bytes, { passphrase, cache });
    } catch (error) {
      if (isUnreadable(error)) return error;
      throw error;
    }
  });
  const raws = read.flatMap((file) => (isUnreadable(file) ? [] : [file]));
  const under = (rules: MaskingRules): MaskedStates =>
    maskStates(raws, maskingContext({ ...tools, rules }, knowledge), unpackDigests(stored));
  const present = under(tools.rules);
  const { states } = present;
  const described = states.map(describeState).values();
  return {
    files: files.map((bytes, position) => {
      const file = read[position];
      const { fields, contents }: IndexedFile = isUnreadable(file)
        ? { fields: describeUnreadable(file) }
        : (described.next().value as IndexedFile);
      return { fields: { ...fields, contentDigest: contentDigest(tools.hasher, bytes) }, contents };
    }),
    rows: encodeInstances(states.flatMap(({ state }) => state.instances)),
    lessons: present.lessons(),
    relearned: previousRules && relearned(under(previousRules), present),
  };
}

/** Each input is versions of one app. */
function indexFiles(inputs: IndexInput[], tools: TaskTools): IndexedFiles[] {
  try {
    return inputs.map((input) => index(input, tools));
  } catch (error) {
    // The message of an unforeseen error might quote the file.
    throw new ServiceError(
      "invalid",
      `Statehouse failed on this file (${error instanceof Error ? error.name : "error"}). Please report it.`,
    );
  }
}

export const syncTasks = defineTasks({ indexFiles });
