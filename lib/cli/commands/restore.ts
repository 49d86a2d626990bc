import { createReadStream, existsSync } from "node:fs";
import { openBackup, restoreBackup } from "@/lib/admin/backup/restore";
import { systemActor } from "@/lib/core/permissions/access";
import { readMigrations } from "@/lib/platform/db/migrate";
import { connectDatabase } from "@/lib/platform/db/open";
import { describeError } from "@/lib/platform/process/errors";
import { findSecret, saveSecret, secretFile } from "@/lib/platform/runtime/keys";
import { readSettings } from "@/lib/platform/settings/settings";

async function* contentOf(file: string): AsyncGenerator<Uint8Array> {
  try {
    yield* file === "-" ? process.stdin : createReadStream(file);
  } catch (error) {
    throw new Error(`Cannot read ${file} (${(error as NodeJS.ErrnoException).code}). Check the path.`);
  }
}

export async function runRestore(file: string): Promise<void> {
  const settings = readSettings(process.env);
  const backup = await openBackup(contentOf(file), readMigrations(import.meta.dirname), {
    current: findSecret(settings),
    previous: settings.env.STATEHOUSE_PREVIOUS_SECRET,
  });
  const database = await connectDatabase(settings, import.meta.dirname, () => {});
  try {
    const who = { actor: systemActor("statehouse restore"), origin: { ip: null, userAgent: null } };
    const rows = await restoreBackup(database.pool, backup, who);
    process.stdout.write(`Restored ${rows.toLocaleString("en")} rows from the backup of ${backup.header.createdAt}.\n`);
    if (settings.databaseUrl || existsSync(secretFile(settings))) return;
    saveSecret(settings, backup.secrets.current);
    process.stdout.write(`The secret is now in ${secretFile(settings)}, so the server needs no STATEHOUSE_SECRET.\n`);
  } catch (error) {
    throw new Error(describeError(error));
  } finally {
    await database.close();
  }
}
