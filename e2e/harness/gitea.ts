/** A real Gitea. `dev` owns the repositories and opens pull requests, and `bot` is the account that Statehouse uses. */
import { spawnSync } from "node:child_process";
import { chownSync, copyFileSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { removeAtExit, runProcess, startProcess, startServer, tempDir, toolPath, uniqueName, waitFor } from "./tools";

/** Contents by path. */
type Files = Record<string, string>;
export type MergeStyle = "merge" | "squash" | "rebase" | "rebase-merge" | "fast-forward-only";

export interface GiteaPullRequest {
  number: number;
  branch: string;
  url: string;
  /** Follows `push`. */
  head: string;
  /** Gives the new head. */
  push(files: Files): Promise<string>;
  close(): Promise<void>;
  reopen(): Promise<void>;
  /** Gives the new tip of main, or null if the protection refuses. */
  merge(style?: MergeStyle): Promise<string | null>;
  comments(): Promise<{ id: number; body: string }[]>;
}

export interface GiteaRepository {
  /** `dev/NAME`. */
  name: string;
  url: string;
  openPullRequest(options?: { title?: string; branch?: string; files?: Files }): Promise<GiteaPullRequest>;
  /** Those named `statehouse`, oldest first. */
  statuses(commit: string): Promise<{ status: string; description: string; target_url: string }[]>;
}

export interface Gitea {
  url: string;
  /** The body for `POST /api/v1/forges`. Its token has only the scopes that the docs ask for. */
  connection: { kind: "gitea"; url: string; token: string };
  /** Under /api/v1, as `dev`. Throws unless it succeeds. */
  // biome-ignore lint/suspicious/noExplicitAny: tests assert on whatever comes back
  api(method: string, path: string, body?: object): Promise<any>;
  /** Its main branch takes a merge only with a green `statehouse` status. */
  createRepository(name?: string): Promise<GiteaRepository>;
  stop(): Promise<void>;
}

type Api = Gitea["api"];

/** Gitea refuses to run as root. */
const NOBODY = { uid: 65534, gid: 65534 };

function configuration(port: number): string {
  return `[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = ${port}
ROOT_URL = http://127.0.0.1:${port}/
OFFLINE_MODE = true
DISABLE_SSH = true
[database]
DB_TYPE = sqlite3
SQLITE_JOURNAL_MODE = WAL
SQLITE_TIMEOUT = 20000
[security]
INSTALL_LOCK = true
[cron.update_checker]
ENABLED = false
`;
}

export async function startGitea(): Promise<Gitea> {
  const isRoot = process.getuid?.() === 0;
  // Root's own temporary folder may be closed to others, as may the program's.
  const folder = isRoot ? removeAtExit(mkdtempSync("/tmp/statehouse-gitea-")) : tempDir("gitea", tmpdir());
  const options = {
    ...(isRoot && NOBODY),
    cwd: folder,
    env: {
      HOME: folder,
      TMPDIR: folder,
      GIT_CONFIG_GLOBAL: join(folder, "gitconfig"),
      ...(isRoot && { USER: "nobody" }),
    },
  };
  const file = join(folder, "app.ini");
  writeFileSync(file, configuration(0));
  let program = toolPath("gitea");
  if (isRoot) {
    for (const path of [folder, file]) chownSync(path, NOBODY.uid, NOBODY.gid);
    if (spawnSync(program, ["--version"], { ...NOBODY, cwd: folder }).status !== 0) {
      copyFileSync(program, join(folder, "gitea"));
      program = join(folder, "gitea");
    }
  }
  const args = (command: string): string[] => ["--work-path", folder, "--config", file, ...command.split(" ")];
  const addUser = async (name: string, scopes: string): Promise<string> => {
    const account = `--username ${name} --email ${name}@example.com --random-password --must-change-password=false`;
    const command = `admin user create ${account} --access-token --access-token-scopes ${scopes}`;
    return /\b[0-9a-f]{40}\b/.exec((await runProcess(program, args(command), options)).stdout)![0];
  };
  await runProcess(program, args("migrate"), options);
  const devToken = await addUser("dev", "all");
  const token = await addUser("bot", "write:repository,write:issue");
  const server = await startServer(
    (port) => {
      writeFileSync(file, configuration(port));
      return startProcess(program, args("web"), options);
    },
    (port) => apiAt(`http://127.0.0.1:${port}`, devToken)("GET", "/user"),
  );
  const url = `http://127.0.0.1:${server.port}`;
  const api = apiAt(url, devToken);
  return {
    url,
    connection: { kind: "gitea", url, token },
    api,
    createRepository: (name = uniqueName("infra")) => createRepository(api, name),
    async stop() {
      await server.stop("SIGKILL");
      rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
    },
  };
}

function apiAt(url: string, token: string): Api {
  return async (method, path, body) => {
    const headers = { authorization: `Bearer ${token}`, "content-type": "application/json" };
    const response = await fetch(`${url}/api/v1${path}`, { method, headers, body: body && JSON.stringify(body) });
    const text = await response.text();
    if (!response.ok) throw new Error(`Gitea answered ${response.status} to ${method} ${path}: ${text}`);
    return text ? JSON.parse(text) : undefined;
  };
}

async function createRepository(api: Api, name: string): Promise<GiteaRepository> {
  const created = await api("POST", "/user/repos", { name, private: true, auto_init: true, default_branch: "main" });
  const repo = `/repos/${created.full_name}`;
  await api("PUT", `${repo}/collaborators/bot`, { permission: "write" });
  await api("POST", `${repo}/branch_protections`, {
    rule_name: "main",
    enable_status_check: true,
    status_check_contexts: ["statehouse"],
    block_admin_merge_override: true,
  });
  return {
    name: created.full_name,
    url: created.html_url,
    async openPullRequest({ title = "Change the infrastructure", branch = uniqueName("change"), files } = {}) {
      const head = await commit(
        api,
        repo,
        { branch: "main", new_branch: branch },
        files ?? { [`${branch}.tf`]: "#\n" },
      );
      const { number, html_url } = await api("POST", `${repo}/pulls`, { head: branch, base: "main", title });
      return describePullRequest(api, repo, { number, branch, head, url: html_url });
    },
    async statuses(sha) {
      const all = await api("GET", `${repo}/statuses/${sha}?limit=50`);
      return all
        .filter(({ context }: { context: string }) => context === "statehouse")
        .sort((a: { id: number }, b: { id: number }) => a.id - b.id);
    },
  };
}

async function commit(
  api: Api,
  repo: string,
  where: { branch: string; new_branch?: string },
  files: Files,
): Promise<string> {
  const changes = Object.entries(files).map(([path, text]) => ({
    operation: "upload",
    path,
    content: Buffer.from(text).toString("base64"),
  }));
  return (await api("POST", `${repo}/contents`, { ...where, files: changes })).commit.sha;
}

function describePullRequest(
  api: Api,
  repo: string,
  opened: Pick<GiteaPullRequest, "number" | "branch" | "head" | "url">,
): GiteaPullRequest {
  const path = `${repo}/pulls/${opened.number}`;
  const pullRequest: GiteaPullRequest = {
    ...opened,
    async push(files) {
      const head = await commit(api, repo, { branch: opened.branch }, files);
      await waitFor("the pull request to follow its branch", async () => {
        const [ref] = await api("GET", `${repo}/git/refs/pull/${opened.number}/head`);
        return ref.object.sha === head;
      });
      pullRequest.head = head;
      return head;
    },
    close: () => api("PATCH", path, { state: "closed" }),
    reopen: () => api("PATCH", path, { state: "open" }),
    async merge(style = "merge") {
      const outcome = await waitFor("Gitea to check the merge", () =>
        api("POST", `${path}/merge`, { Do: style }).then(
          () => "merged",
          (error: Error) => {
            if (/status checks/i.test(error.message)) return "refused";
            if (!/try again later/i.test(error.message)) throw error;
            return undefined;
          },
        ),
      );
      return outcome === "merged" ? (await api("GET", `${repo}/branches/main`)).commit.id : null;
    },
    comments: () => api("GET", `${repo}/issues/${opened.number}/comments`),
  };
  return pullRequest;
}
