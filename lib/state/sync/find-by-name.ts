/** From a state's name to the source and key that hold it. */

import { ServiceError } from "@/lib/platform/process/errors";
import type { Runtime } from "@/lib/platform/runtime/runtime";
import type { Source } from "@/lib/platform/storage/port/source";
import { couldBeHidden, isStateKey, splitStateName } from "@/lib/platform/storage/port/state-names";
import { isStorageError } from "@/lib/platform/storage/port/storage";
import { type AppAtKey, appAt } from "@/lib/state/apps/naming";
import { findApp } from "./record-history";

const SUFFIX = ".tfstate";
/** With room for a prefix and a suffix under S3's limit on a key, and MinIO's on each part of one. */
const MAX_NAME_BYTES = 600;
const MAX_PART_BYTES = 220;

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
  if (couldBeHidden(name)) return "a folder in it is named like a state";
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

/** Where a source could keep the state of this name, best first. */
export function candidatesIn(source: Source, name: string): AppAtKey[] {
  const { path, workspace } = splitStateName(fileOf(name));
  return source.keys.keysFor(path, workspace).map((key) => appAt(source, key));
}

export function isOutsidePrefix({ key, source }: AppAtKey): boolean {
  return !key.startsWith(source.settings.prefix);
}

/**
 * The key that has this state, or else every key that could, best first. It asks storage, since the index may lag
 * and a wrong "no state" makes Terraform create everything again. For the same reason a fault is thrown.
 */
export async function findByName(
  runtime: Runtime,
  sources: Source[],
  name: string,
): Promise<[AppAtKey, ...AppAtKey[]]> {
  const candidates = sources.flatMap((source) => candidatesIn(source, checkName(name)));
  if (candidates.length === 1) return candidates as [AppAtKey];
  const known: AppAtKey[] = [];
  const unused: AppAtKey[] = [];
  for (const app of candidates) {
    const indexed = await findApp(runtime.db, app.id);
    try {
      if (await app.source.storage.get(app.key, { firstBytes: 1 })) return [app];
      (indexed ? known : unused).push(app);
    } catch (error) {
      // Keys that are confined to the prefix cannot have written outside it.
      if (indexed || !isOutsidePrefix(app) || !isStorageError(error, "forbidden")) throw error;
    }
  }
  return (known.length > 0 ? known : unused) as [AppAtKey, ...AppAtKey[]];
}
