/** From a state's name to the source and key that hold it. */

import { ServiceError } from "@/lib/platform/process/errors";
import type { Runtime } from "@/lib/platform/runtime/runtime";
import type { Source } from "@/lib/platform/runtime/sources";
import { isStorageError } from "@/lib/platform/storage/port/storage";
import { appIdOf, isStateKey, nameApp } from "@/lib/state/apps/naming";
import { findApp } from "./record-history";

const SUFFIX = ".tfstate";
/** With room for a prefix and a suffix under S3's limit on a key, and MinIO's on each part of one. */
const MAX_NAME_BYTES = 600;
const MAX_PART_BYTES = 220;

/** An app, which need not exist yet. */
export interface Place {
  id: string;
  key: string;
  name: string;
  workspace: string;
  source: Source;
}

function fileOf(name: string): string {
  return name.endsWith(SUFFIX) ? name : name + SUFFIX;
}

function problemWith(name: string): string | undefined {
  const parts = name.split("/");
  // An unset variable in `team/${ENV}` must not give every environment the same state.
  if (parts.some((part) => ["", ".", "..", SUFFIX].includes(part))) return "it has a part that is empty or only dots";
  if (/[\p{Cc}\p{Cs}\\]/u.test(name)) return "it holds a control character or a backslash";
  if (Buffer.byteLength(name) > MAX_NAME_BYTES || parts.some((part) => Buffer.byteLength(part) > MAX_PART_BYTES))
    return `it is longer than ${MAX_NAME_BYTES} bytes, or a part of it is longer than ${MAX_PART_BYTES}`;
  // MinIO hides the keys under a folder that has the name of an object.
  if (parts.slice(0, -1).some((part) => /\.(tfstate|tflock)$/.test(part)))
    return "a folder in it is named like a state";
  if (isStateKey(fileOf(name)) !== "yes") return "it names a backup, or a folder that Terraform or Statehouse uses";
  return undefined;
}

function checkName(name: string): string {
  const problem = problemWith(name);
  if (!problem) return name;
  throw new ServiceError("invalid", `A state cannot have this name: ${problem}. Use one like team/shop.`, "bad-name");
}

export function writableSources(runtime: Runtime): Source[] {
  const writable = runtime.sources.filter(({ settings }) => settings.writable);
  if (writable.length > 0) return writable;
  const message = `No source is writable. Start Statehouse with STATEHOUSE_WRITABLE=${runtime.sources[0]?.id}.`;
  throw new ServiceError("conflict", message, "not-writable");
}

function placesIn(source: Source, name: string): Place[] {
  const { prefix } = source.settings;
  const file = fileOf(name);
  // The S3 backend puts a workspace's folder ahead of the prefix.
  const keys = new Set([prefix + file, file.replace(/^(env:\/[^/]+\/)?/, (folder) => folder + prefix)]);
  return [...keys].map((key) => ({ id: appIdOf(source, key), key, ...nameApp(source.settings, key), source }));
}

export function isOutsidePrefix({ key, source }: Place): boolean {
  return !key.startsWith(source.settings.prefix);
}

/**
 * The place that has this state, or else every place that could, best first. It asks storage, since the index may lag
 * and a wrong "no state" makes Terraform create everything again. For the same reason a fault is thrown.
 */
export async function findPlaces(runtime: Runtime, sources: Source[], name: string): Promise<[Place, ...Place[]]> {
  const places = sources.flatMap((source) => placesIn(source, checkName(name)));
  if (places.length === 1) return places as [Place];
  const known: Place[] = [];
  const unused: Place[] = [];
  for (const place of places) {
    const indexed = await findApp(runtime.db, place.id);
    try {
      if (await place.source.storage.get(place.key, { firstBytes: 1 })) return [place];
      (indexed ? known : unused).push(place);
    } catch (error) {
      // Keys that are confined to the prefix cannot have written outside it.
      if (indexed || !isOutsidePrefix(place) || !isStorageError(error, "forbidden")) throw error;
    }
  }
  return (known.length > 0 ? known : unused) as [Place, ...Place[]];
}

/** Makes a check and the write that depends on it one step, across replicas too. */
export function inTurn<T>(runtime: Runtime, place: Place, work: () => Promise<T>): Promise<T> {
  return runtime.leases.inTurn(`backend ${place.id}`, work);
}
