/** The parts behind an S3 source, for tests that play Terraform or break one call. */
import type { Source } from "../port/source";
import { kindsOf, type S3Parts } from "./held-lock";
import { type LockTable, openLockTable } from "./lock-table";
import type { S3Settings } from "./settings";
import { openS3Source } from "./source";
import type { StateLock } from "./state-lock";

const tables = new WeakMap<Source, LockTable | undefined>();

export function tableOf(source: Source): LockTable | undefined {
  const settings = source.settings as S3Settings;
  if (!tables.has(source)) tables.set(source, settings.lockTable && openLockTable(settings));
  return tables.get(source);
}

export function locksOf(source: Source): StateLock[] {
  return kindsOf({ storage: source.storage, table: tableOf(source) });
}

export function withParts(source: Source, parts: S3Parts): Source {
  return openS3Source(source.settings as S3Settings, parts);
}
