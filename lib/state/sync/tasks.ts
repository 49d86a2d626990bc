import { type MaskedStates, maskStates } from "@/lib/core/secrets/mask-state";
import type { Knowledge, MaskingRules, RawSecrets } from "@/lib/core/secrets/model";
import type { Check, Output } from "@/lib/core/terraform/model";
import { readState } from "@/lib/core/terraform/read";
import { isUnreadable, type UnreadableError } from "@/lib/core/terraform/unreadable";
import { storable } from "@/lib/platform/db/columns";
import { ServiceError } from "@/lib/platform/process/errors";
import type { TaskTools } from "@/lib/platform/workers/task";
import { defineTasks } from "@/lib/platform/workers/task";
import { contentDigest } from "@/lib/state/apps/content-digest";
import { type EncodedRows, encodeInstances, parseInstance } from "@/lib/state/apps/instance-rows";
import { packDigests, unpackDigests } from "@/lib/state/apps/manifest";
import type { Version } from "@/lib/state/apps/tables";
import { keepCopies, masksIn } from "@/lib/state/masking/keep-copies";
import type { Masked } from "@/lib/state/masking/mask-and-store";

export interface IndexedFile {
  fields: Partial<Version>;
  contents?: { manifest: Uint8Array; outputs: Output[]; checks: Check[] };
}

export interface IndexedFiles extends Masked {
  files: IndexedFile[];
  /** The instances that are not in `stored`. */
  rows: EncodedRows[];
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
    problemCode: code,
    encrypted,
    serial: envelope?.serial ?? null,
    lineage: storableOrNull(envelope?.lineage),
  };
}

/** What an app's files were stored as, before the rules changed. */
export interface Earlier {
  rules: MaskingRules;
  /** The JSON of their instances, by id. */
  bodies: Map<string, string>;
  /** For each file. */
  outputs: (Output[] | undefined)[];
  /** Digests that other files have shown to be secrets no longer. */
  released: string[];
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
  earlier?: Earlier;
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

function index({ files, stored, passphrase, knowledge, secrets, earlier }: IndexInput, tools: TaskTools): IndexedFiles {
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
    earlier &&
    maskStates(raws, { ...tools, rules: earlier.rules, knowledge: { paths: [], digests: [] } }, unpackDigests(stored));
  const secret = new Set(lessons.learned.digests);
  const released = former?.lessons.learned.digests.filter((digest) => !secret.has(digest));
  if (earlier && former) {
    const ownMasks = Array.from(masksIn(former.states), ([name]) => name);
    const lifted = new Set([...ownMasks, ...(released ?? []), ...earlier.released]);
    const outputs = earlier.outputs.filter((_, position) => !isUnreadable(read[position]));
    for (const [position, { state }] of states.entries()) {
      state.outputs = keepCopies(outputs[position], state.outputs, lifted);
      state.instances = state.instances.map((instance) => {
        const body = earlier.bodies.get(instance.id);
        return body ? keepCopies(parseInstance(body), instance, lifted) : instance;
      });
    }
  }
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
    lessons,
    released,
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
