import { existsSync } from "node:fs";
import { open } from "node:fs/promises";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { ACCEPT, type Checkpoint, checkpointsInLog } from "@/lib/access/audit/checkpoint";
import { gatherEvidence } from "@/lib/access/audit/evidence";
import { recordAudit } from "@/lib/access/audit/record";
import { headHash, headlineOf, type Verdict } from "@/lib/access/audit/verdict";
import { verifyChain } from "@/lib/access/audit/verify";
import { systemActor } from "@/lib/core/permissions/access";
import { visible } from "@/lib/core/report/lines";
import type { Database } from "@/lib/platform/db/database";
import { openDatabase } from "@/lib/platform/db/open";
import { describeError } from "@/lib/platform/process/errors";
import { findSecret, type Keys, loadKeys } from "@/lib/platform/runtime/keys";
import { readSettings } from "@/lib/platform/settings/settings";
import { openSource } from "@/lib/platform/storage/open";
import { createClient } from "../support/client";
import { withQuotes } from "../support/quotes";
import { verifyFile } from "./audit-verify-file";

const TIMEOUT_MS = 30 * 60_000;

interface Options {
  head?: string;
  log?: string;
  acceptLoss?: boolean;
  json?: boolean;
}

async function readServerLog(file: string): Promise<Checkpoint[]> {
  try {
    const lines = file === "-" ? createInterface(process.stdin) : (await open(file)).readLines();
    const checkpoints = await checkpointsInLog(lines);
    if (checkpoints.length > 0) return checkpoints;
  } catch (error) {
    throw new Error(`Cannot read ${file} (${(error as NodeJS.ErrnoException).code}). Check the path.`);
  }
  throw new Error(`--log: ${file} holds no checkpoint. Give the server's output, at the log level info or debug.`);
}

function acceptLoss(db: Database, { hashKey }: Keys, { message }: Verdict): Promise<void> {
  const author = {
    actor: systemActor("statehouse audit"),
    origin: { ip: null, userAgent: null },
    runtime: { hashKey },
  };
  const event = {
    action: ACCEPT,
    phrase: "accepted that entries of the audit log are lost",
    details: { problem: message },
  };
  return db.transaction((tx) => recordAudit(tx, author, event));
}

async function verifyOnDatabase(options: Options, logged: Checkpoint[]): Promise<Verdict> {
  const settings = readSettings(process.env);
  // Opening would create an empty log, which would pass.
  if (!settings.databaseUrl && !existsSync(join(settings.dataDirectory, "database"))) {
    throw new Error(
      `There is no database in ${settings.dataDirectory}. Set STATEHOUSE_DATA_DIR or DATABASE_URL, or STATEHOUSE_URL and STATEHOUSE_TOKEN.`,
    );
  }
  const secret = findSecret(settings);
  if (!secret) throw new Error("Set STATEHOUSE_SECRET to the secret that the server runs with.");
  const { db, close } = await openDatabase(settings, import.meta.dirname, (error) =>
    process.stderr.write(`database: ${describeError(error)}\n`),
  ).catch((error: NodeJS.ErrnoException) => {
    if (error.code !== "FOLDER_IN_USE") throw error;
    const or = options.acceptLoss ? " first" : ", or set STATEHOUSE_URL and STATEHOUSE_TOKEN to verify through it";
    throw new Error(`A running server holds the embedded database. Stop it${or}.`);
  });
  const sources = settings.sources.map(openSource);
  try {
    const keys = { ...(await loadKeys(db, secret, settings.env.STATEHOUSE_PREVIOUS_SECRET)), secret };
    const evidence = await gatherEvidence({ settings, sources, memory: {} }, logged);
    const verdict = await verifyChain(db, keys, { ...evidence, notedHead: options.head });
    if (!options.acceptLoss || verdict.problem?.kind !== "cut") return verdict;
    await acceptLoss(db, keys, verdict);
    return await verifyChain(db, keys, evidence);
  } finally {
    for (const source of sources) source.close();
    await close();
  }
}

function describe(verdict: Verdict, isFile: boolean): string {
  const { message, head, limits, problem } = verdict;
  const ofFile = verdict.ok ? "Nothing altered was found" : "This evidence cannot be relied on";
  return [
    `${isFile ? ofFile : headlineOf(verdict)}. ${message}`,
    ...(limits.length > 0 ? ["Not ruled out:", ...limits.map((limit) => `- ${limit}`)] : []),
    ...(head ? [`Head: ${head}`] : []),
    ...(problem?.kind === "cut" && !isFile
      ? ["If you emptied the database or put it back to an earlier time, record that with --accept-loss."]
      : []),
  ]
    .map((line) => visible(withQuotes(line)))
    .join("\n");
}

async function verifyInstallation(options: Options): Promise<Verdict> {
  const checkpoints = options.log === undefined ? [] : await readServerLog(options.log);
  const body = { head: options.head, checkpoints };
  // Whoever can write to the database can make a token, so accepting a loss takes the secret itself.
  return process.env.STATEHOUSE_URL && process.env.STATEHOUSE_TOKEN && !options.acceptLoss
    ? createClient().request<Verdict>("/audit/verify", { body, timeoutMs: TIMEOUT_MS })
    : verifyOnDatabase(options, checkpoints);
}

export async function runAuditVerify(file: string | undefined, options: Options): Promise<number> {
  const { data: head, error } = headHash.optional().safeParse(options.head);
  if (error) throw new Error(`--head: ${error.issues[0]?.message}.`);
  const isFile = file !== undefined;
  if (isFile && (options.log !== undefined || options.acceptLoss))
    throw new Error("--log and --accept-loss are for the server's own log. Leave them out to check a file.");
  const verdict = isFile ? await verifyFile(file, head) : await verifyInstallation({ ...options, head });
  process.stdout.write(`${options.json ? JSON.stringify(verdict, null, 2) : describe(verdict, isFile)}\n`);
  return verdict.ok ? 0 : 1;
}
