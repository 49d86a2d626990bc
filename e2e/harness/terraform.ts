import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { LockTableSettings } from "./dynamo";
import type { Bucket } from "./minio";
import {
  type Env,
  type Finished,
  type Running,
  runProcess,
  startProcess,
  tempDir,
  toolPath,
  uniqueName,
} from "./tools";

export type Tool = "tofu" | "terraform";

export interface ProjectOptions {
  tool: Tool;
  /** Without one, state is local, or wherever a backend block that you write puts it. */
  bucket?: Pick<Bucket, "name" | "env">;
  key?: string;
  lockTable?: LockTableSettings;
  /** True by default. */
  useLockfile?: boolean;
  env?: Env;
}

/** A working directory for a real CLI. No provider is installed: use the built-in `terraform_data`. */
export interface Project {
  directory: string;
  /** What its commands add to the quiet environment. */
  env: Env;
  /** Replaces main.tf, or another file. */
  write(hcl: string, file?: string): void;
  /** Never throws for a failed command: look at `code`. */
  run(args: string[]): Promise<Finished>;
  /** For a command to watch or interrupt. After writing a module or backend block, run `init` first. */
  spawn(args: string[]): Running;
  /** Throws if it fails. Takes further arguments, such as a saved plan. */
  apply(...args: string[]): Promise<Finished>;
  /** A saved plan's path, and the text of its `show -json`. */
  plan(...args: string[]): Promise<{ file: string; json: string }>;
}

export async function createProject(options: ProjectOptions): Promise<Project> {
  const command = toolPath(options.tool);
  const directory = tempDir(options.tool);
  const env = { TF_CLI_ARGS: "-no-color", ...options.bucket?.env, ...options.env };
  const where = { cwd: directory, env };
  let needsInit = false;
  mkdirSync(join(directory, "providers"));

  function write(hcl: string, file = "main.tf"): void {
    mkdirSync(dirname(join(directory, file)), { recursive: true });
    writeFileSync(join(directory, file), hcl);
    needsInit ||= /\b(module|backend)\s+"/.test(hcl);
  }

  async function initialise(): Promise<void> {
    if (needsInit) await runProcess(command, ["init"], where);
    needsInit = false;
  }

  function spawn(args: string[]): Running {
    if (args[0] === "init") needsInit = false;
    return startProcess(command, args, where);
  }

  if (options.bucket !== undefined) write(backend(options.bucket, options), "backend.tf");
  await initialise();
  return {
    directory,
    env,
    write,
    spawn,
    async run(args) {
      if (args[0] !== "init") await initialise();
      return spawn(args).finished;
    },
    async apply(...args) {
      await initialise();
      return runProcess(command, ["apply", "-auto-approve", ...args], where);
    },
    async plan(...args) {
      await initialise();
      const file = join(directory, `${uniqueName("saved")}.tfplan`);
      await runProcess(command, ["plan", `-out=${file}`, ...args], where);
      return { file, json: (await runProcess(command, ["show", "-json", file], where)).stdout };
    },
  };
}

function backend(bucket: Pick<Bucket, "name" | "env">, options: ProjectOptions): string {
  const { key = "terraform.tfstate", lockTable, useLockfile = true } = options;
  const quote = JSON.stringify;
  return `terraform {
  backend "s3" {
    bucket       = ${quote(bucket.name)}
    key          = ${quote(key)}
    use_lockfile = ${useLockfile}
    ${lockTable ? `dynamodb_table = ${quote(lockTable.name)}` : ""}
    endpoints = {
      s3 = ${quote(bucket.env.AWS_ENDPOINT_URL_S3)}
      ${lockTable ? `dynamodb = ${quote(lockTable.endpoint)}` : ""}
    }
    use_path_style              = true
    skip_credentials_validation = true
    skip_requesting_account_id  = true
    skip_metadata_api_check     = true
    skip_region_validation      = true
  }
}
`;
}
