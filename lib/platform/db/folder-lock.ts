import { createHash } from "node:crypto";
import { once } from "node:events";
import { mkdirSync, realpathSync, rmSync } from "node:fs";
import { connect, createServer, type Server } from "node:net";
import { join } from "node:path";
import { lock } from "proper-lockfile";

/** Socket paths are limited to about a hundred bytes. */
const LONGEST_SOCKET_PATH = 100;

/** In the folder where it fits, so that containers sharing a volume see each other. */
function socketPath(directory: string): string {
  const inside = join(directory, "lock.sock");
  const name = `statehouse-${createHash("sha256").update(directory).digest("hex").slice(0, 24)}`;
  if (process.platform === "win32") return `\\\\.\\pipe\\${name}`;
  if (Buffer.byteLength(inside) <= LONGEST_SOCKET_PATH) return inside;
  return process.platform === "linux" ? `\0${name}` : `/tmp/${name}.sock`;
}

async function listen(path: string): Promise<Server | undefined> {
  const server = createServer((socket) => socket.destroy()).unref();
  try {
    await once(server.listen(path), "listening");
    return server;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "EADDRINUSE") return undefined;
    throw error;
  }
}

async function answers(path: string): Promise<boolean> {
  const socket = connect(path);
  try {
    await once(socket, "connect");
    return true;
  } catch (error) {
    return !["ECONNREFUSED", "ENOENT"].includes((error as NodeJS.ErrnoException).code ?? "");
  } finally {
    socket.destroy();
  }
}

/**
 * Two processes in one data folder would silently lose commits. The lock is a listening socket: it cannot go stale
 * while its holder is paused, and it is free the moment its holder is killed.
 */
export async function lockFolder(directory: string): Promise<() => Promise<void>> {
  mkdirSync(directory, { recursive: true, mode: 0o700 });
  const path = socketPath(realpathSync(directory));
  // Makes clearing a dead holder's socket and taking its place one step.
  const endTurn = await lock(directory, {
    lockfilePath: join(directory, "lock.turn"),
    stale: 5000,
    retries: { retries: 80, minTimeout: 100, maxTimeout: 100 },
  });
  try {
    let server = await listen(path);
    if (!server && !(await answers(path))) {
      rmSync(path, { force: true });
      server = await listen(path);
    }
    if (!server) {
      throw Object.assign(
        new Error(
          `Another Statehouse process is using ${directory}. Stop it, or set STATEHOUSE_DATA_DIR to another folder.`,
        ),
        { code: "FOLDER_IN_USE" },
      );
    }
    const held = server;
    return async () => void (await once(held.close(), "close"));
  } finally {
    await endTurn();
  }
}
