import { spawnSync } from "node:child_process";
import { chownSync, cpSync, readdirSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import pg from "pg";
import { runProcess, startProcess, startServer, tempDir, toolPath, uniqueName } from "./tools";

export interface Postgres {
  /** Of the maintenance database. */
  url: string;
  stop(): Promise<void>;
}

/** PostgreSQL refuses to run as root. */
const NOBODY = { uid: 65534, gid: 65534 };

export async function startPostgres(): Promise<Postgres> {
  const isRoot = process.getuid?.() === 0;
  // Root's own temporary folder may be closed to others.
  const folder = tempDir("postgres", isRoot ? "/tmp" : tmpdir());
  let bin = dirname(realpathSync(toolPath("postgres")));
  if (isRoot) {
    chownSync(folder, NOBODY.uid, NOBODY.gid);
    const reachable = spawnSync(join(bin, "postgres"), ["--version"], { ...NOBODY, cwd: folder }).status === 0;
    if (!reachable) bin = copyInstallation(dirname(bin), join(folder, "installation"));
  }
  const options = { ...(isRoot && NOBODY), cwd: folder, env: { LC_ALL: "C", TZ: "GMT" } };
  const data = join(folder, "data");
  const initOptions = "--username=postgres --auth=trust --encoding=UTF8 --locale=C --no-sync".split(" ");
  await runProcess(join(bin, "initdb"), ["--pgdata", data, ...initOptions], options);
  const settings = ["listen_addresses=127.0.0.1", "unix_socket_directories=", "fsync=off", "max_connections=300"];
  const args = ["-D", data, ...settings.flatMap((setting) => ["-c", setting])];
  const urlAt = (port: number): string => `postgres://postgres@127.0.0.1:${port}/postgres`;
  const server = await startServer(
    (port) => startProcess(join(bin, "postgres"), [...args, "-p", String(port)], options),
    (port) => execute(urlAt(port), "select 1"),
  );
  return {
    url: urlAt(server.port),
    async stop() {
      // The fast shutdown, which does not wait for clients.
      await server.stop("SIGINT");
      rmSync(folder, { recursive: true, force: true });
    },
  };
}

/** For an installation under a folder that only root may enter. PostgreSQL finds its files beside itself. */
function copyInstallation(from: string, to: string): string {
  const libraries = readdirSync(join(from, "lib")).filter((name) => /\.so(\.|$)|^postgresql$/.test(name));
  for (const part of ["bin/postgres", "bin/initdb", "share", ...libraries.map((name) => join("lib", name))]) {
    cpSync(join(from, part), join(to, part), { recursive: true, verbatimSymlinks: true });
  }
  return join(to, "bin");
}

async function execute(url: string, statement: string): Promise<void> {
  const client = new pg.Client({ connectionString: url });
  await client.connect();
  try {
    await client.query(statement);
  } finally {
    await client.end();
  }
}

/** The URL of a new, empty database, on the server that global set-up started unless another is given. */
export async function createDatabase(server?: Postgres): Promise<string> {
  const serverUrl = server?.url ?? process.env.TEST_POSTGRES;
  if (serverUrl === undefined) {
    throw new Error("No PostgreSQL is running. The postgres project and browser tests get one when it is installed.");
  }
  const name = uniqueName("test").replace("-", "_");
  await execute(serverUrl, `create database ${name}`);
  return new URL(`/${name}`, serverUrl).href;
}
