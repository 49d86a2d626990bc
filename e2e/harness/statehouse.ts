/** The built product in a process of its own. Run `npm run build` first. */
import { join } from "node:path";
import AxeBuilder from "@axe-core/playwright";
import { type Browser, type BrowserContext, type BrowserContextOptions, expect, type Page } from "@playwright/test";
import type { Role } from "@/lib/core/permissions/access";
import { FolderStorage } from "@/lib/platform/storage/folder/folder-storage";
import type { Storage } from "@/lib/platform/storage/port/storage";
import { ADMIN_TOKEN, type DatabaseKind, installationEnv, PASSWORD, projectRoot, testDatabase } from "./installation";
import { type Env, type Finished, freePort, type Running, startProcess, waitFor } from "./tools";

export const BIN = join(projectRoot, "dist/statehouse.js");

export interface Call {
  method?: string;
  /** Text and bytes go as they are, and anything else as JSON. */
  body?: unknown;
  /** The admin token by default; null for none. */
  token?: string | null;
  headers?: Record<string, string>;
}

export interface Statehouse {
  url: string;
  /** Pass it to `startStatehouse` to restart this installation. */
  env: Env;
  process: Running;
  /** The embedded folder store. */
  store: Storage;
  /** A path that does not start with /api/ is under /api/v1. */
  fetch(path: string, call?: Call): Promise<Response>;
  /** The same, giving the JSON and throwing on a refusal. */
  // biome-ignore lint/suspicious/noExplicitAny: tests look into whatever was answered
  api(path: string, call?: Call): Promise<any>;
  /** Runs a pass to its end. */
  sync(): Promise<void>;
  appId(key: string): Promise<string>;
  /** A browser of its own, signed in as `<name>@example.com`, who is created on first use. */
  signIn(browser: Browser, role: Role, name?: string, options?: BrowserContextOptions): Promise<Page>;
  stop(signal?: NodeJS.Signals): Promise<void>;
}

export function runCommand(args: string[], options: { env?: Env; cwd?: string } = {}): Promise<Finished> {
  return startProcess(process.execPath, [BIN, ...args], options).finished;
}

export async function startStatehouse(
  given: Env = {},
  options: { database?: DatabaseKind; command?: string; longLived?: boolean; bin?: string } = {},
): Promise<Statehouse> {
  const installation = await installationEnv(given, options.database ?? testDatabase);
  const env = { STATEHOUSE_POLL_SECONDS: "1", ...installation };
  const port = given.PORT ?? String(await freePort());
  const url = `http://127.0.0.1:${port}`;
  // Optimising the embedded database's code costs more than a short-lived server gains from it.
  const flags = options.longLived ? [] : ["--liftoff-only"];
  const running = startProcess(process.execPath, [...flags, options.bin ?? BIN, options.command ?? "serve"], {
    env: { ...env, PORT: port },
  });
  await running.waitForOutput("is running at");
  const people = new Set<string>();
  const browsers: BrowserContext[] = [];

  const statehouse: Statehouse = {
    url,
    env,
    process: running,
    store: new FolderStorage(join(installation.STATEHOUSE_DATA_DIR!, "store")),
    fetch(path, { method, body, token = ADMIN_TOKEN, headers } = {}) {
      const asIs = body === undefined || typeof body === "string" || body instanceof Uint8Array;
      return fetch(url + (path.startsWith("/api/") ? path : `/api/v1${path}`), {
        method: method ?? (body === undefined ? "GET" : "POST"),
        headers: { "content-type": "application/json", ...(token && { authorization: `Bearer ${token}` }), ...headers },
        body: asIs ? (body as BodyInit) : JSON.stringify(body),
        redirect: "manual",
      });
    },
    async api(path, call) {
      const response = await statehouse.fetch(path, call);
      if (!response.ok) throw new Error(`${path} answered ${response.status}: ${await response.text()}`);
      return response.json();
    },
    async sync() {
      await statehouse.api("/sync", { method: "POST" });
      await waitFor("sync to finish", async () => (await statehouse.api("/sync")).idle);
    },
    appId: async (key) => (await statehouse.api(`/apps?key=${encodeURIComponent(key)}`)).items[0].id,
    async signIn(browser, role, name = role, contextOptions = {}) {
      const email = `${name}@example.com`;
      if (!people.has(name)) await statehouse.fetch("/users", { body: { email, name, password: PASSWORD, role } });
      people.add(name);
      const context = await browser.newContext({ baseURL: url, ...contextOptions });
      browsers.push(context);
      await expect(
        await context.request.post("/api/auth/sign-in/email", { data: { email, password: PASSWORD } }),
      ).toBeOK();
      return context.newPage();
    },
    async stop(signal) {
      await running.stop(signal);
      // An open page would go on polling through every later test.
      await Promise.all(browsers.map((context) => context.close()));
    },
  };
  return statehouse;
}

export async function expectAccessible(page: Page): Promise<void> {
  // A button that fades in as the page's scripts start has, halfway, a contrast that it never keeps.
  await page.evaluate(() => {
    const still = new CSSStyleSheet();
    still.replaceSync("*, ::before, ::after { transition: none !important }");
    document.adoptedStyleSheets.push(still);
  });
  const { violations } = await new AxeBuilder({ page }).analyze();
  const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
  expect(serious.map(({ id, nodes }) => `${id}: ${nodes[0]?.html}`)).toEqual([]);
}
