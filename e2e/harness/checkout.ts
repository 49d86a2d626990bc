/** A repository of several stacks, as a CI job has it checked out. */
import { mkdirSync, realpathSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Bucket } from "./minio";
import { BIN } from "./statehouse";
import { type Env, type Finished, type Running, runProcess, startProcess, tempDir, toolPath } from "./tools";

/** Contents by path. */
export type Files = Record<string, string>;

export interface Checkout {
  root: string;
  /** What its commands add to the quiet environment. A test may change it. */
  env: Env;
  write(files: Files): void;
  /** Throws if it fails. `line` is split at its spaces. */
  tool(name: "terragrunt" | "tofu" | "terraform", line: string, folder?: string): Promise<Finished>;
  /** `statehouse plan`, in a process group of its own, as a shell gives each job. */
  start(line: string, folder?: string): Running;
  plan(line: string, folder?: string): Promise<Finished>;
}

export function createCheckout(env: Env): Checkout {
  const root = realpathSync(tempDir("checkout"));
  for (const folder of [".git", "providers"]) mkdirSync(join(root, folder));
  const cliConfig = join(root, ".git/cli.tfrc");
  writeFileSync(cliConfig, `provider_installation {\n  filesystem_mirror {\n    path = "${root}/providers"\n  }\n}\n`);
  const where = (folder = ""): { cwd: string; env: Env } => ({ cwd: join(root, folder), env: checkout.env });
  const checkout: Checkout = {
    root,
    env: {
      TF_CLI_CONFIG_FILE: cliConfig,
      TG_NON_INTERACTIVE: "true",
      TG_NO_AUTO_PROVIDER_CACHE_DIR: "true",
      TG_NO_COLOR: "true",
      ...env,
    },
    write(files) {
      for (const [path, text] of Object.entries(files)) {
        mkdirSync(dirname(join(root, path)), { recursive: true });
        writeFileSync(join(root, path), text);
      }
    },
    tool: (name, line, folder) => runProcess(toolPath(name), line.split(" "), where(folder)),
    start(line, folder) {
      const options = { ...where(folder), detached: true };
      return startProcess(process.execPath, [BIN, "plan", ...line.split(" ")], options);
    },
    plan: (line, folder) => checkout.start(line, folder).finished,
  };
  return checkout;
}

/** The arguments of an s3 backend. `key` may hold a Terragrunt expression. */
export function s3Settings(bucket: Bucket, key: string): string {
  return `
    bucket                      = "${bucket.name}"
    key                         = "${key}"
    endpoints                   = { s3 = "${bucket.env.AWS_ENDPOINT_URL_S3}" }
    use_path_style              = true
    skip_credentials_validation = true
    skip_requesting_account_id  = true
    skip_metadata_api_check     = true
    skip_region_validation      = true
`;
}

/** A `root.hcl` that gives each unit this backend. */
export function terragruntRoot(type: string, settings: string): string {
  return `remote_state {
  backend  = "${type}"
  generate = { path = "backend.tf", if_exists = "overwrite" }
  config   = {${settings}}
}`;
}

export const INCLUDE_ROOT = 'include "root" { path = find_in_parent_folders("root.hcl") }\n';

/** A plain root module with its state at `NAME.tfstate`. */
export function rootModule(bucket: Bucket, name: string, body: string): string {
  return `terraform {\n  backend "s3" {${s3Settings(bucket, `${name}.tfstate`)}}\n}\n${body}\n`;
}
