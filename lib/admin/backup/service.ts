import { open, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { Readable } from "node:stream";
import { withResult } from "@/lib/access/acts/audited";
import { perform } from "@/lib/access/acts/authorize";
import { ServiceError } from "@/lib/platform/process/errors";
import type { Context } from "@/lib/platform/runtime/context";
import { startBackup } from "./backup";

/**
 * For the embedded database, which no second process can open. The backup goes through a file, so that a slow reader
 * does not hold the one connection.
 */
export function downloadBackup(context: Context): Promise<{ stream: Readable; size: number }> {
  const { runtime } = context;
  return perform(context, { permission: "admin", action: "system.backup", attempt: "take a backup" }, () => {
    if (runtime.settings.databaseUrl)
      throw new ServiceError("invalid", "This server uses PostgreSQL. Run `statehouse backup` with its DATABASE_URL.");
    return runtime.leases.inTurn("backup", async () => {
      const path = join(runtime.settings.dataDirectory, "backup.partial");
      try {
        const started = await startBackup(runtime, context);
        await writeFile(path, started.result, { mode: 0o600 });
        const file = await open(path);
        return withResult(started, { size: (await file.stat()).size, stream: file.createReadStream() });
      } finally {
        await rm(path, { force: true });
      }
    });
  });
}
