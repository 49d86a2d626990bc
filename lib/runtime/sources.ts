import { openBareEndpoint } from "@/lib/storage/bare-endpoint";
import { type LockTable, openLockTable } from "@/lib/storage/locks/lock-table";
import { openStorage } from "@/lib/storage/open";
import type { Storage } from "@/lib/storage/port";
import type { SourceSettings } from "@/lib/storage/source-settings";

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
