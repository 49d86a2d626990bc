import { derivedId } from "@/lib/platform/runtime/ids";
import type { Source } from "@/lib/platform/storage/port/source";

/** A key of a source, named as its app is. The app need not exist yet. */
export interface AppAtKey {
  id: string;
  key: string;
  name: string;
  workspace: string;
  source: Source;
}

export function appIdOf(source: Pick<Source, "id">, key: string): string {
  return derivedId(source.id, key);
}

export function appAt(source: Source, key: string): AppAtKey {
  return { id: appIdOf(source, key), key, ...source.keys.nameOf(key), source };
}
