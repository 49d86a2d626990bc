import { storable } from "@/lib/db/columns";
import type { Masked } from "@/lib/masking/mask-and-store";
import { ServiceError } from "@/lib/runtime/errors";
import { type MaskedStates, maskStates } from "@/lib/secrets/mask-state";
import type { Knowledge, MaskingRules, RawSecrets } from "@/lib/secrets/model";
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

interface IndexInput {
  files: Uint8Array[];
  /** A neighbour's manifest: those instances need no masking again. */
  stored: Uint8Array;
  passphrase?: string;
  knowledge: Knowledge;
  /** From the app's other versions. */
  secrets: RawSecrets;
  /** Given when the files are read again because the rules have changed. */
  previousRules?: MaskingRules;
}

function describeState({ state, ids }: MaskedStates["states"][number]): IndexedFile {
  return {
    fields: {
      status: "indexed",
      problem: null,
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

function index(
  { files, stored, passphrase, knowledge, secrets, previousRules }: IndexInput,
  tools: TaskTools,
): IndexedFiles {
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
  const { states, lessons } = maskStates(raws, { ...tools, knowledge }, unpackDigests(stored), secrets);
  const former =
    previousRules &&
    maskStates(
      raws,
      { ...tools, rules: previousRules, knowledge: { paths: [], digests: [] } },
      states.flatMap(({ ids }) => ids),
    );
  const secret = new Set(lessons.learned.digests);
  const described = states.map(describeState).values();
  return {
    files: files.map((bytes, position) => {
      const file = read[position];
      const { fields, contents }: IndexedFile = isUnreadable(file)
        ? { fields: describeUnreadable(file) }
        : (described.next().value as IndexedFile);
      return { fields: { ...fields, contentDigest: contentDigest(tools.hasher, bytes) }, contents };
    }),
    rows: states.flatMap(({ state }) => state.instances.map(toInstanceRow)),
    lessons,
    released: former?.lessons.learned.digests.filter((digest) => !secret.has(digest)),
  };
}

/** Each input is versions of one app. */
export function indexFiles(inputs: IndexInput[], tools: TaskTools): IndexedFiles[] {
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
