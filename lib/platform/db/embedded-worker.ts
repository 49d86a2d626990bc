/** The embedded database's thread. It speaks PostgreSQL's wire protocol over message ports. */
import { existsSync, fsyncSync, renameSync, rmSync } from "node:fs";
import { type MessagePort, parentPort, workerData } from "node:worker_threads";
import { PGlite } from "@electric-sql/pglite";
import { pg_trgm } from "@electric-sql/pglite/contrib/pg_trgm";
import { fatalCause } from "./fatal-line";

export type EmbeddedRequest = { connect: MessagePort } | "close";

export interface EmbeddedFailure {
  /** A SQLSTATE. */
  code: string;
  message: string;
}

interface Internals {
  _PostgresMainLoopOnce(): void;
  NODEFS: { stream_ops: { fsync?: (stream: { nfd?: number }) => number } };
}

/** AuthenticationOk, then ReadyForQuery. */
const GREETING = Uint8Array.of(82, 0, 0, 0, 8, 0, 0, 0, 0, 90, 0, 0, 0, 5, 73);
const TERMINATE = 88;

const DISK_FULL = "53100";
const CRASHED = "57P02";

const SETTINGS = [
  "wal_sync_method=fsync",
  // Requests wait while a table is analysed, so its sample is small.
  "default_statistics_target=15",
  // WebAssembly never gives memory back, and the system caches the files too.
  "shared_buffers=32MB",
];

/** The connection whose request is being served. */
let serving: MessagePort | undefined;

function errorResponse({ code, message }: EmbeddedFailure): Buffer {
  const packet = Buffer.from(`E\0\0\0\0SFATAL\0C${code}\0M${message}\0\0`);
  packet.writeUInt32BE(packet.length - 1, 1);
  return packet;
}

/**
 * PostgreSQL's answer to a failed write of its log is to stop and recover. PGlite would carry on instead, in a loop
 * that never ends. So the thread ends here, and the next connection starts another.
 */
function crash(cause: string): never {
  const failure = /No space left|ENOSPC|quota exceeded/i.test(cause)
    ? { code: DISK_FULL, message: `The disk that holds ${directory} is full. Free some space.` }
    : { code: CRASHED, message: `The embedded database in ${directory} stopped: ${cause}` };
  parentPort?.postMessage(failure);
  serving?.postMessage(errorResponse(failure));
  process.exit(1);
}

function onStderr(line: string): boolean {
  const cause = fatalCause(line);
  return cause === undefined ? false : crash(cause);
}

/** A kill during creation would leave a folder that never opens, so it is made aside and renamed. */
async function create(directory: string): Promise<void> {
  const draft = `${directory}.new`;
  rmSync(draft, { recursive: true, force: true });
  await (await PGlite.create(draft)).close();
  renameSync(draft, directory);
}

/** PGlite neither asks for fsync nor implements it, so a power cut could lose commits. This adds both. */
async function openDurably(directory: string): Promise<PGlite> {
  const startParams = [
    ...PGlite.defaultStartParams.filter((flag) => flag !== "-F"),
    ...SETTINGS.flatMap((setting) => ["-c", setting]),
  ];
  const database = await PGlite.create(directory, { startParams, extensions: { pg_trgm }, onStderr });
  const internals = database.Module as unknown as Internals;
  const step = internals._PostgresMainLoopOnce;
  internals._PostgresMainLoopOnce = () => {
    try {
      step();
    } catch (error) {
      if (error instanceof WebAssembly.RuntimeError) crash(error.message);
      throw error;
    }
  };
  internals.NODEFS.stream_ops.fsync = (stream) => {
    if (stream.nfd !== undefined) fsyncSync(stream.nfd);
    return 0;
  };
  return database;
}

const { directory } = workerData as { directory: string };

async function open(): Promise<PGlite> {
  if (!existsSync(directory)) await create(directory);
  return openDurably(directory);
}

/** The errors of PGlite's file system carry only a number. */
const NO_SPACE = 51;

const database = await open().catch((error) => crash(error?.errno === NO_SPACE ? "ENOSPC" : String(error?.message)));

let queue = Promise.resolve();

/** A failure here is unhandled on purpose: it ends the thread, and the next connection starts a new one. */
function inTurn(work: () => Promise<void>): void {
  queue = queue.then(work);
}

function serve(port: MessagePort): void {
  let greeted = false;
  port.on("message", (bytes: Uint8Array) =>
    inTurn(async () => {
      serving = port;
      if (!greeted) {
        greeted = true;
        // There is one session, and the last connection may have left anything in it.
        await database.exec("rollback");
        await database.exec("close all; deallocate all; select pg_advisory_unlock_all()");
        return port.postMessage(GREETING);
      }
      if (bytes[0] === TERMINATE) return port.close();
      const replies: Uint8Array[] = [];
      await database.execProtocolRawStream(bytes, { onRawData: (data) => replies.push(data.slice()) });
      if (replies.length > 0) port.postMessage(Buffer.concat(replies));
    }),
  );
}

parentPort?.on("message", (request: EmbeddedRequest) => {
  if (request !== "close") return serve(request.connect);
  inTurn(async () => {
    await database.close();
    process.exit(0);
  });
});
parentPort?.postMessage("ready");
