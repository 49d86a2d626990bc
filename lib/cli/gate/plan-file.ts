/** Reads a saved plan file: a zip, or for OpenTofu perhaps an encrypted one. Its secrets never leave this module. */

import { createHash } from "node:crypto";
import { unzipSync } from "fflate";
import { BACKEND_PATH } from "@/lib/core/terraform/backend-block";
import { isEnvelope, openEnvelope } from "@/lib/core/terraform/encryption";
import { listOr, mapOr, textOf } from "@/lib/core/terraform/fields";
import { MAX_FILE_BYTES } from "@/lib/core/terraform/limits";
import type { ConfigurationPart } from "@/lib/core/terraform/outline";
import type { Passphrase } from "@/lib/core/terraform/passphrase";
import type { UnmaskedMap } from "@/lib/core/terraform/value";
import { DEFAULT_WORKSPACE } from "@/lib/core/terraform/workspace";
import { readTarget } from "@/lib/platform/storage/backends";
import type { BackendTarget } from "@/lib/platform/storage/port/target";
import { SOURCE_MEMBER, sourceDigest } from "./source-digest";
import { providerVersions, SOURCE_FILE, sourceOutline } from "./source-outline";
import { packedStrings, protobufField, protobufFields } from "./wire";

export type ToolName = "terraform" | "tofu";

export interface PlannedFile {
  /** The module's key, such as `db.replica`. Empty for the root. */
  module: string;
  name: string;
  bytes: Uint8Array;
}

export interface PlanFile {
  sha256: string;
  sourceDigest: string;
  sourceOutline: ConfigurationPart[];
  /** The root module's files, by name. They tell where the plan was made. */
  rootFiles: Map<string, Uint8Array>;
  /** Of every module. */
  files: PlannedFile[];
  /** By key: how each is called for, and its folder from the root module's. */
  modules: Map<string, { source: string; folder: string }>;
  /** Versions by source address. */
  providers: Record<string, string>;
  /** Empty for a first plan. */
  lineage: string;
  serial: number;
  target: Omit<BackendTarget, "name">;
  /** Of an http backend, unless it comes from TF_HTTP_ADDRESS. */
  address: string | undefined;
  /** Judged by the way it is written. */
  madeBy: ToolName;
  mode: (typeof MODES)[number];
  /** It was made with -target or -exclude. */
  targeted: boolean;
}

/** Field numbers in Terraform's planfile.proto, which OpenTofu shares. */
const FIELDS = { backend: 13, type: 1, config: 2, workspace: 3, msgpack: 1, mode: 17, targets: 5, excludes: 6 };
const MODES = ["normal", "destroy", "refresh-only"] as const;

const MEMBERS = ["tfplan", "tfstate", ".terraform.lock.hcl", "tfconfig/modules.json"];
const MAKE_ONE = "Make one with `terraform plan -out=tfplan`.";

function jsonIn(bytes: Buffer): UnmaskedMap | undefined {
  try {
    const document: unknown = JSON.parse(bytes.toString());
    return typeof document === "object" && document !== null ? (document as UnmaskedMap) : undefined;
  } catch {
    return undefined;
  }
}

function isZip(bytes: Buffer): boolean {
  return bytes.subarray(0, 2).toString() === "PK";
}

/** An encrypted state has the same envelope, with its lineage outside. */
export function isEncryptedPlan(bytes: Buffer): boolean {
  const document = jsonIn(bytes);
  return document !== undefined && isEnvelope(document) && document.lineage === undefined;
}

/** By its form alone. It may yet be damaged. */
export function isPlanFile(bytes: Buffer): boolean {
  return isZip(bytes) || isEncryptedPlan(bytes);
}

function decrypted(bytes: Buffer, passphrase: Passphrase | undefined): Buffer {
  const document = jsonIn(bytes);
  if (!document) throw new Error(`This is not a saved plan file. ${MAKE_ONE}`);
  if (!isEnvelope(document)) throw new Error(`This is JSON, but the saved plan file itself is needed. ${MAKE_ONE}`);
  return openEnvelope(document, passphrase).plaintext;
}

function modulesIn(manifest: Buffer | undefined): PlanFile["modules"] {
  const records = listOr(manifest && jsonIn(manifest)).map(mapOr);
  return new Map(
    records.map(({ Key, Source, Dir }) => [
      textOf(Key) ?? "",
      { source: textOf(Source) ?? "", folder: textOf(Dir) ?? "." },
    ]),
  );
}

function optionsOf(plan: Buffer): Pick<PlanFile, "mode" | "targeted"> {
  const fields = new Map(protobufFields(plan));
  const mode = MODES[Number(fields.get(FIELDS.mode) ?? 0)] ?? "normal";
  return { mode, targeted: fields.has(FIELDS.targets) || fields.has(FIELDS.excludes) };
}

function readArchive(archive: Buffer): Omit<PlanFile, "sha256"> {
  const members = unzipSync(archive, {
    filter: ({ name, originalSize }) =>
      (MEMBERS.includes(name) || SOURCE_MEMBER.test(name)) && originalSize <= MAX_FILE_BYTES,
  });
  const [plan, state, locks, manifest] = MEMBERS.map((name) => members[name] && Buffer.from(members[name]));
  const { serial, lineage } = (state && jsonIn(state)) ?? {};
  if (!plan || !state || typeof serial !== "number") throw new RangeError("A member is missing.");
  const backend = protobufField(plan, FIELDS.backend);
  const config = packedStrings(protobufField(protobufField(backend, FIELDS.config), FIELDS.msgpack));
  const type = protobufField(backend, FIELDS.type)?.toString() || "unknown";
  const workspace = protobufField(backend, FIELDS.workspace)?.toString() || DEFAULT_WORKSPACE;
  const byTofu = state.subarray(0, 2).toString() === '{"' || locks?.includes("registry.opentofu.org/");
  const files = Object.entries(members).flatMap(([member, bytes]): PlannedFile[] => {
    const [, module, name] = SOURCE_FILE.exec(member) ?? [];
    return module === undefined || name === undefined ? [] : [{ module, name, bytes }];
  });
  return {
    sourceDigest: sourceDigest(members),
    sourceOutline: sourceOutline(members),
    rootFiles: new Map(files.filter(({ module }) => module === "").map(({ name, bytes }) => [name, bytes])),
    files,
    modules: modulesIn(manifest),
    providers: providerVersions(locks),
    serial,
    lineage: typeof lineage === "string" ? lineage : "",
    target: readTarget(type, workspace, (name) => config.get(name)),
    address: type === "http" ? config.get("address") : undefined,
    ...optionsOf(plan),
    madeBy: byTofu ? "tofu" : "terraform",
  };
}

export function readPlanFile(bytes: Buffer, passphrase?: Passphrase): PlanFile {
  const archive = isZip(bytes) ? bytes : decrypted(bytes, passphrase);
  try {
    const read = readArchive(archive);
    const sha256 = createHash("sha256").update(bytes).digest("hex");
    return { ...read, sha256, madeBy: archive === bytes ? read.madeBy : "tofu" };
  } catch {
    throw new Error(`This is damaged, or is not a saved plan file. ${MAKE_ONE}`);
  }
}

/** The state's name, if the address is this Statehouse's own http backend. */
export function backendNameIn(address: string | undefined, statehouseUrl: string): string | undefined {
  if (!address || !URL.canParse(address)) return undefined;
  const { origin, pathname } = new URL(address);
  const prefix = statehouseUrl + BACKEND_PATH;
  if (!(origin + pathname).startsWith(prefix)) return undefined;
  try {
    return decodeURIComponent((origin + pathname).slice(prefix.length));
  } catch {
    return undefined;
  }
}
