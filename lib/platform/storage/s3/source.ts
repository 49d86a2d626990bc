import type { Source } from "../port/source";
import { describeS3Backend } from "./backend-block";
import { openBareEndpoint } from "./bare-endpoint";
import type { S3Parts } from "./held-lock";
import { s3Layout } from "./layout";
import { openLockTable } from "./lock-table";
import { s3Locks } from "./locks";
import { S3Storage } from "./s3-storage";
import type { S3Settings } from "./settings";
import { tableAdvice } from "./table-advice";

const WITHOUT_TABLE = "To see DynamoDB locks too, set STATEHOUSE_LOCK_TABLE.";

function openParts(settings: S3Settings): S3Parts {
  const { endpoint, lockTable } = settings;
  return {
    storage: endpoint && !endpoint.includes("://") ? openBareEndpoint(settings, endpoint) : new S3Storage(settings),
    table: lockTable && openLockTable(settings),
  };
}

export function openS3Source(settings: S3Settings, parts: S3Parts = openParts(settings)): Source {
  const { storage, table } = parts;
  return {
    id: settings.id,
    settings,
    storage,
    keys: s3Layout(settings),
    locks: {
      ...s3Locks(parts, (key) => `${settings.bucket}/${key}`),
      unseenKind: table ? undefined : WITHOUT_TABLE,
      tables: tableAdvice(settings),
    },
    backend: describeS3Backend(settings),
    close() {
      storage.close();
      table?.close();
    },
  };
}
