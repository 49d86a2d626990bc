import { existsSync } from "node:fs";
import { join } from "node:path";
import { headHash, type Verdict, verifyChain } from "@/lib/access/audit/verify";
import { visible } from "@/lib/core/report/lines";
import { openDatabase } from "@/lib/platform/db/open";
import { describeError } from "@/lib/platform/process/errors";
import { readSettings } from "@/lib/platform/settings/settings";
import { createClient } from "../support/client";

const TIMEOUT_MS = 30 * 60_000;

async function verifyOnDatabase(head: string | undefined): Promise<Verdict> {
  const settings = readSettings(process.env);
  // Opening would create an empty log, which would pass.
  if (!settings.databaseUrl && !existsSync(join(settings.dataDirectory, "database"))) {
    throw new Error(
      `There is no database in ${settings.dataDirectory}. Set STATEHOUSE_DATA_DIR or DATABASE_URL, or STATEHOUSE_URL and STATEHOUSE_TOKEN.`,
    );
  }
  const database = await openDatabase(settings, import.meta.dirname, (error) =>
    process.stderr.write(`database: ${describeError(error)}\n`),
  ).catch((error: NodeJS.ErrnoException) => {
    if (error.code !== "FOLDER_IN_USE") throw error;
    throw new Error(
      "A running server holds the embedded database. Stop it, or set STATEHOUSE_URL and STATEHOUSE_TOKEN to verify through it.",
    );
  });
  return verifyChain(database.db, head).finally(database.close);
}

function describe({ ok, message, head }: Verdict): string {
  if (!ok) return `The audit log is broken. ${visible(message)}`;
  const note = head ? `\nHead: ${visible(head)}\nKeep it outside Statehouse, and pass it as --head next time.` : "";
  return `The audit log is intact. ${visible(message)}${note}`;
}

export async function runAuditVerify(options: { head?: string; json?: boolean }): Promise<number> {
  const { data: head, error } = headHash.optional().safeParse(options.head);
  if (error) throw new Error(`--head: ${error.issues[0]?.message}.`);
  const verdict =
    process.env.STATEHOUSE_URL && process.env.STATEHOUSE_TOKEN
      ? await createClient().request<Verdict>("/audit/verify", { body: { head }, timeoutMs: TIMEOUT_MS })
      : await verifyOnDatabase(head);
  process.stdout.write(`${options.json ? JSON.stringify(verdict, null, 2) : describe(verdict)}\n`);
  return verdict.ok ? 0 : 1;
}
