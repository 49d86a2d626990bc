import { existsSync } from "node:fs";
import { rename, rm, stat, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import { startBackup } from "@/lib/admin/backup/backup";
import { listTables, type Table } from "@/lib/admin/backup/catalogue";
import { systemActor } from "@/lib/core/permissions/access";
import { appliedMigrations, readMigrations } from "@/lib/platform/db/migrate";
import { connectDatabase, type OpenDatabase } from "@/lib/platform/db/open";
import { describeError } from "@/lib/platform/process/errors";
import { findSecret, loadKeys, secretFile } from "@/lib/platform/runtime/keys";
import { readSettings, type Settings } from "@/lib/platform/settings/settings";
import { createClient } from "../support/client";

const NOTHING_THERE = "There is no Statehouse database to back up. Check DATABASE_URL or STATEHOUSE_DATA_DIR.";

/** It does not migrate: a backup taken before an upgrade must still fit the release before. */
async function* fromDatabase(database: OpenDatabase, settings: Settings): AsyncGenerator<string> {
  try {
    const client = await database.pool.connect();
    let tables: Table[];
    try {
      tables = await listTables(client);
      if (!tables.some(({ name }) => name === "migrations")) throw new Error(NOTHING_THERE);
      await appliedMigrations(client, readMigrations(import.meta.dirname));
    } finally {
      client.release();
    }
    const secret = findSecret(settings);
    if (!secret) throw new Error("Set STATEHOUSE_SECRET to the secret that the server runs with.");
    const runtime = await loadKeys(database.db, secret, settings.env.STATEHOUSE_PREVIOUS_SECRET);
    const who = { actor: systemActor("statehouse backup"), origin: { ip: null, userAgent: null } };
    const log = tables.find(({ name }) => name === "audit_entries");
    const unsigned = !log?.columns.some(({ name }) => name === "signature");
    yield* (await startBackup(database, { ...who, runtime, unsigned })).result;
  } finally {
    await database.close();
  }
}

async function* fromServer({ env, url }: Settings): AsyncGenerator<Uint8Array> {
  const token = env.STATEHOUSE_TOKEN ?? env.STATEHOUSE_ADMIN_TOKEN;
  if (!token) {
    throw new Error(
      "A running server holds the embedded database. Stop it, or set STATEHOUSE_URL and an admin's STATEHOUSE_TOKEN to back up through it.",
    );
  }
  const client = createClient({ STATEHOUSE_URL: url, STATEHOUSE_TOKEN: token });
  // Explains a wrong address or token.
  await client.request("/system");
  const response = await fetch(`${client.url}/api/v1/system/backup`, {
    method: "POST",
    headers: { authorization: `Bearer ${token.trim()}`, "user-agent": "statehouse-cli" },
    redirect: "error",
  });
  if (!response.ok) {
    const answer: { error?: { message?: string } } = await response.json().catch(() => ({}));
    throw new Error(answer.error?.message ?? `The server answered ${response.status}. Its log has the cause.`);
  }
  yield* response.body as unknown as AsyncIterable<Uint8Array>;
}

async function* contentOf(settings: Settings): AsyncGenerator<string | Uint8Array> {
  if (!settings.databaseUrl && !existsSync(join(settings.dataDirectory, "database"))) {
    if (!settings.urlConfigured || !settings.env.STATEHOUSE_TOKEN) throw new Error(NOTHING_THERE);
    return yield* fromServer(settings);
  }
  const database = await connectDatabase(settings, import.meta.dirname, () => {}).catch((error) => {
    if (error.code !== "FOLDER_IN_USE") throw error;
  });
  yield* database ? fromDatabase(database, settings) : fromServer(settings);
}

/** The file appears only once it is whole and on disk. */
async function save(file: string, content: AsyncIterable<string | Uint8Array>): Promise<void> {
  const partial = `${file}.${process.pid}.partial`;
  try {
    await writeFile(partial, content, { mode: 0o600, flag: "wx", flush: true });
    await rename(partial, file);
  } catch (error) {
    await rm(partial, { force: true });
    const { syscall, code } = error as NodeJS.ErrnoException;
    if (!syscall || !["open", "write", "rename", "fsync"].includes(syscall)) throw new Error(describeError(error));
    throw new Error(`Cannot write ${file} (${code}). Check that its folder exists, may be written to and has room.`);
  }
}

export async function runBackup(file: string, { force }: { force?: boolean }): Promise<void> {
  const settings = readSettings(process.env);
  if (file === "-") return pipeline(contentOf(settings), process.stdout, { end: false });
  const existing = await stat(file).catch(() => undefined);
  if (existing && !existing.isFile()) throw new Error(`${file} is not a file. Name the file to write.`);
  if (existing && !force) throw new Error(`${file} exists. Choose another name, or pass --force to replace it.`);
  await save(file, contentOf(settings));
  const inFile = !settings.secret && existsSync(secretFile(settings));
  const folders = settings.sources.flatMap((source) => (source.kind === "folder" ? [source.directory] : []));
  const lines = [
    `Wrote ${file} (${Math.ceil((await stat(file)).size / 1024).toLocaleString("en")} KB).`,
    `Only the server's STATEHOUSE_SECRET opens it${inFile ? `, which is in ${secretFile(settings)}` : ""}. Keep a copy of that elsewhere.`,
    ...folders.filter(existsSync).map((folder) => `The state files in ${folder} are not in it. Copy that folder too.`),
  ];
  process.stdout.write(`${lines.join("\n")}\n`);
}
