/** The embedded database's thread. It speaks PostgreSQL's wire protocol over message ports. */
import { existsSync, fsyncSync, renameSync, rmSync } from "node:fs";
import { type MessagePort, parentPort, workerData } from "node:worker_threads";
import { PGlite } from "@electric-sql/pglite";
import { pg_trgm } from "@electric-sql/pglite/contrib/pg_trgm";

export type EmbeddedRequest = { connect: MessagePort } | "close";

interface NodeFileSystem {
  NODEFS: { stream_ops: { fsync?: (stream: { nfd?: number }) => number } };
}

/** AuthenticationOk, then ReadyForQuery. */
const GREETING = Uint8Array.of(82, 0, 0, 0, 8, 0, 0, 0, 0, 90, 0, 0, 0, 5, 73);
const TERMINATE = 88;

/** A kill during creation would leave a folder that never opens, so it is made aside and renamed. */
async function create(directory: string): Promise<void> {
  const draft = `${directory}.new`;
  rmSync(draft, { recursive: true, force: true });
  await (await PGlite.create(draft)).close();
  renameSync(draft, directory);
}

/** PGlite neither asks for fsync nor implements it, so a power cut could lose commits. This adds both. */
async function openDurably(directory: string): Promise<PGlite> {
  const startParams = [...PGlite.defaultStartParams.filter((flag) => flag !== "-F"), "-c", "wal_sync_method=fsync"];
  const database = await PGlite.create(directory, { startParams, extensions: { pg_trgm } });
  (database.Module as unknown as NodeFileSystem).NODEFS.stream_ops.fsync = (stream) => {
    if (stream.nfd !== undefined) fsyncSync(stream.nfd);
    return 0;
  };
  return database;
}

const { directory } = workerData as { directory: string };
if (!existsSync(directory)) await create(directory);
const database = await openDurably(directory);

let queue = Promise.resolve();

/** A failure here is unhandled on purpose: it ends the thread, and the next connection starts a new one. */
function inTurn(work: () => Promise<void>): void {
  queue = queue.then(work);
}

function serve(port: MessagePort): void {
  let greeted = false;
  port.on("message", (bytes: Uint8Array) =>
    inTurn(async () => {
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
