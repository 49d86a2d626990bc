import { existsSync } from "node:fs";
import { join } from "node:path";
import { recoverAdmin } from "@/lib/admin/people/setup";
import { systemContext } from "@/lib/platform/runtime/context";
import { readSettings } from "@/lib/platform/settings/settings";
import { openRuntime } from "@/lib/server/start/open";

export async function runRecover(email: string): Promise<void> {
  const settings = readSettings(process.env);
  if (!settings.databaseUrl && !existsSync(join(settings.dataDirectory, "database"))) {
    throw new Error(
      `There is no database in ${settings.dataDirectory}. Run this with the server's DATABASE_URL or STATEHOUSE_DATA_DIR.`,
    );
  }
  const runtime = await openRuntime(settings).catch((error: NodeJS.ErrnoException) => {
    if (error.code !== "FOLDER_IN_USE") throw error;
    throw new Error("The running server holds the embedded database. Stop it, run this again, then start it.");
  });
  try {
    const { url, expiresAt } = await recoverAdmin(systemContext(runtime, "statehouse admin recover"), email);
    const open = settings.databaseUrl ? "Open" : "Start the server, then open";
    process.stdout.write(`${open} this link. It works once, until ${expiresAt}:\n\n  ${url}\n`);
  } finally {
    await runtime.close();
  }
}
