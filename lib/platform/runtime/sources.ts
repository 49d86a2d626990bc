import { openStorage } from "@/lib/platform/storage/open";
import type { SourceSettings } from "@/lib/platform/storage/port/source-settings";
import type { Storage } from "@/lib/platform/storage/port/storage";
import { openBareEndpoint } from "@/lib/platform/storage/s3/bare-endpoint";
import { type LockTable, openLockTable } from "@/lib/platform/storage/s3/lock-table";

export interface Source {
  id: string;
  settings: SourceSettings;
  storage: Storage;
  /** Where a DynamoDB table is configured. */
  lockTable?: LockTable;
  close(): void;
}

export function openSource(settings: SourceSettings): Source {
  const s3 = settings.kind === "s3" ? settings : undefined;
  const storage =
    s3?.endpoint && !s3.endpoint.includes("://") ? openBareEndpoint(s3, s3.endpoint) : openStorage(settings);
  const lockTable = s3?.lockTable && openLockTable(s3);
  return {
    id: settings.id,
    settings,
    storage,
    lockTable,
    close() {
      storage.close();
      lockTable?.close();
    },
  };
}
