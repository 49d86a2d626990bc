/** What a test's Statehouse needs before it starts, in this process or its own. */
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { PGlite } from "@electric-sql/pglite";
import type { Storage } from "@/lib/platform/storage/port/storage";
import { createDatabase } from "./postgres";
import { type Env, tempDir } from "./tools";

export const projectRoot = join(import.meta.dirname, "../..");
export const ADMIN_TOKEN = "admin-token-for-tests-0123456789abcdef";
export const PASSWORD = "a password for tests";

export type DatabaseKind = "embedded" | "postgres";

/** TEST_DATABASE chooses. Otherwise it is PostgreSQL, which is the quicker, wherever one is running. */
export const testDatabase = (process.env.TEST_DATABASE ??
  (process.env.TEST_POSTGRES ? "postgres" : "embedded")) as DatabaseKind;

/** A file under fixtures/. */
export function fixture(path: string): Buffer {
  return readFileSync(join(projectRoot, "fixtures", path));
}

/** Stores each version of the sample estate's apps, as `<app>.tfstate`. */
export async function storeEstate(store: Storage, apps = ["network", "shop-prod", "shop-dev", "info"]): Promise<void> {
  for (const app of apps) {
    for (const file of readdirSync(join(projectRoot, "fixtures/estate", app, "states")).sort()) {
      await store.put(`${app}.tfstate`, fixture(`estate/${app}/states/${file}`));
    }
  }
}

/** Creating an embedded database takes seconds, and copying an empty one does not. */
async function emptyDatabase(): Promise<string> {
  const { dependencies } = JSON.parse(readFileSync(join(projectRoot, "package.json"), "utf8"));
  const template = join(projectRoot, ".tools", `empty-database-${dependencies["@electric-sql/pglite"]}`);
  if (existsSync(template)) return template;
  const draft = `${template}-${process.pid}`;
  mkdirSync(draft, { recursive: true });
  await (await PGlite.create(draft)).close();
  try {
    renameSync(draft, template);
  } catch {
    // Another worker got there first.
    rmSync(draft, { recursive: true });
  }
  return template;
}

/** The settings of a new installation. Given an earlier one's settings in `env`, it is that one again. */
export async function installationEnv(env: Env, database: DatabaseKind): Promise<Env> {
  if (env.STATEHOUSE_DATA_DIR) return env;
  const directory = tempDir("data");
  const own: Env = { STATEHOUSE_DATA_DIR: directory, STATEHOUSE_ADMIN_TOKEN: ADMIN_TOKEN };
  if (database === "embedded" && !env.DATABASE_URL)
    cpSync(await emptyDatabase(), join(directory, "database"), { recursive: true });
  else
    Object.assign(own, {
      DATABASE_URL: env.DATABASE_URL ?? (await createDatabase()),
      STATEHOUSE_SECRET: "a secret for tests, 0123456789abcdef",
    });
  return { ...own, ...env };
}
