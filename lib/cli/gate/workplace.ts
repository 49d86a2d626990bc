/** Runs the right tool in a plan's working directory. */
import { existsSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { dirname, join, resolve } from "node:path";
import { stripVTControlCharacters } from "node:util";
import pLimit from "p-limit";
import { visible } from "@/lib/core/report/lines";
import type { GateOptions, SavedPlan } from "./saved-plan";
import { chooseTool, type Invocation, isInstalled, type Printed, type Runner } from "./tool";

/** Paths are absolute. */
export interface Workplace {
  /** Where Terraform or OpenTofu runs. For a Terragrunt unit with no cache yet, the unit itself. */
  directory: string;
  /** The folder of its `terragrunt.hcl`. */
  unit?: string;
}

export interface PlacedPlan extends SavedPlan, Workplace {
  /** As given with --tool. */
  tool: GateOptions["tool"];
}

/** Settings of the pipeline's `run --all` that would turn a command for one unit into something else. */
const ONE_UNIT = {
  ...Object.fromEntries(
    ["ALL", "GRAPH", "FILTER", "FILTER_AFFECTED", "OUT_DIR", "JSON_OUT_DIR"].map((name) => [`TG_${name}`, undefined]),
  ),
  TG_NO_FILTERS_FILE: "true",
  TG_NON_INTERACTIVE: "true",
};

const PULL_TIMEOUT_MS = 30_000;

/** Terragrunt fills its own cache and those of the unit's dependencies, and two processes would collide there. */
const oneAtATime = pLimit(1);

/** Where this runs in the tool's own directory, as under `terragrunt exec`, Terragrunt has done its part already. */
export function terragruntUnit({ unit, directory, tool }: PlacedPlan): string | undefined {
  const prepared = directory === process.cwd() && (unit !== directory || existsSync(join(directory, ".terraform")));
  return prepared && tool !== "terragrunt" ? undefined : unit;
}

function namedTool({ tool }: PlacedPlan): SavedPlan["madeBy"] | undefined {
  return tool === "terragrunt" ? undefined : tool;
}

function binaryOf(plan: PlacedPlan): string {
  return namedTool(plan) ?? ((plan.unit && process.env.TG_TF_PATH) || chooseTool(undefined, plan.madeBy));
}

/** One directory may have a plan for each of its workspaces. These two backends name theirs another way. */
function workspaceOf({ target: { backend, workspace } }: PlacedPlan): string | undefined {
  return backend === "cloud" || backend === "remote" ? undefined : workspace;
}

function inWorkspace(plan: PlacedPlan): Invocation["env"] {
  const workspace = workspaceOf(plan);
  return workspace === undefined ? {} : { TF_WORKSPACE: workspace };
}

function directly(plan: PlacedPlan, args: string[]): Invocation {
  const env = inWorkspace(plan);
  const named = namedTool(plan);
  return { command: named ? chooseTool(named, plan.madeBy) : binaryOf(plan), args, directory: plan.directory, env };
}

function terragrunt(unit: string, [command = "", ...args]: string[], env: Invocation["env"] = {}): Invocation {
  if (!isInstalled("terragrunt"))
    throw new Error("This is a Terragrunt unit's plan, but terragrunt is not on the PATH.");
  return {
    command: "terragrunt",
    args: [command, "--working-dir", unit, ...args],
    directory: process.cwd(),
    env: { ...ONE_UNIT, ...env },
  };
}

function throughTerragrunt(plan: PlacedPlan, unit: string, args: string[]): Invocation {
  // Left to itself, Terragrunt takes OpenTofu wherever it is installed.
  const wouldErr = plan.madeBy === "terraform" && isInstalled("tofu");
  const env = namedTool(plan) || wouldErr ? { TG_TF_PATH: binaryOf(plan) } : {};
  return terragrunt(unit, ["run", "--tf-forward-stdout", "--no-auto-retry", "--", ...args], env);
}

function causeIn({ stderr }: Printed): string {
  const said = stripVTControlCharacters(stderr).replace(/[│╷╵\s]+/g, " ");
  const start = said.includes("Error:") ? said.indexOf("Error:") : said.indexOf("ERROR");
  return visible(said.slice(Math.max(0, start)).trim().slice(0, 600));
}

async function shown(runner: Runner, invocation: Invocation): Promise<Buffer> {
  const printed = await runner.capture(invocation);
  if (printed.status === 0) return printed.stdout;
  const { command } = invocation;
  throw new Error(
    `\`${command} show -json\` failed. Run this where the plan was made, after \`${command} init\`. ${causeIn(printed)}`,
  );
}

/** The plan's `show -json`. Terragrunt is asked only if its cache will not do: it reads every dependency's outputs first. */
export async function render(runner: Runner, plan: PlacedPlan, copy: string): Promise<Buffer> {
  const args = ["show", "-json", copy];
  const unit = terragruntUnit(plan);
  try {
    return await shown(runner, directly(plan, args));
  } catch (error) {
    if (!unit) throw error;
  }
  const printed = await oneAtATime(() => shown(runner, throughTerragrunt(plan, unit, args)));
  // Hooks and `init` print there too.
  const start = Math.max(0, printed.indexOf('{"format_version"'));
  const end = printed.indexOf("\n", start);
  return printed.subarray(start, end < 0 ? undefined : end);
}

function signInWith(credential: string | undefined): Invocation["env"] {
  return credential ? { TF_HTTP_USERNAME: "statehouse", TF_HTTP_PASSWORD: credential } : {};
}

/** The state as it is now, or no bytes. Terragrunt is asked only if the backend needs its credentials. */
export async function pullState(runner: Runner, plan: PlacedPlan, credential: string | undefined): Promise<Buffer> {
  const args = ["state", "pull"];
  const pull = async (invocation: Invocation, env: Invocation["env"]): Promise<Buffer | undefined> => {
    const withEnv = { ...invocation, env: { ...invocation.env, ...env }, timeoutMs: PULL_TIMEOUT_MS };
    const { status, stdout } = await runner.capture(withEnv);
    return status === 0 ? stdout : undefined;
  };
  const unit = terragruntUnit(plan);
  const pulled =
    (await pull(directly(plan, args), signInWith(credential))) ??
    (unit ? await oneAtATime(() => pull(throughTerragrunt(plan, unit, args), inWorkspace(plan))) : undefined);
  return pulled ?? Buffer.alloc(0);
}

/**
 * Terragrunt runs this in place of the tool. It holds a signal back for 15 seconds and kills the tool after 30, so the
 * tool says who it is and is signalled directly. And the apply's credential is for one app, so only the apply gets it:
 * the dependencies' states are read with the job's own. The same goes for the workspace, which a hook could not select
 * if it were forced on all of Terragrunt.
 */
const STAND_IN = `#!/bin/sh
if [ "$1" = apply ]; then
  echo $$ > "$0.pid" || exit
  [ -z "$STATEHOUSE_APPLY_WORKSPACE" ] || export TF_WORKSPACE="$STATEHOUSE_APPLY_WORKSPACE"
  [ -z "$STATEHOUSE_APPLY_PASSWORD" ] || export TF_HTTP_USERNAME=statehouse TF_HTTP_PASSWORD="$STATEHOUSE_APPLY_PASSWORD"
fi
exec "$STATEHOUSE_APPLY_TOOL" "$@"
`;

/** The unit's configuration may name one, with `terraform_binary`. */
async function binaryOfUnit(runner: Runner, plan: PlacedPlan, unit: string): Promise<string> {
  if (namedTool(plan) || process.env.TG_TF_PATH) return binaryOf(plan);
  const { stdout } = await runner.capture(terragrunt(unit, ["info", "print"]));
  const named = /"terraform_binary": (".+")/.exec(stdout.toString())?.[1];
  return named === undefined || named === '"tofu"' ? binaryOf(plan) : JSON.parse(named);
}

/**
 * An option in TF_CLI_ARGS that lacks its value must not take the file's name for one, or the tool would plan afresh. So
 * `--` goes before the file, or for Terragrunt, which does not pass that on, another option.
 */
export async function applyInvocation(
  runner: Runner,
  plan: PlacedPlan,
  { copy, options, credential }: { copy: string; options: string[]; credential: string | undefined },
): Promise<Invocation> {
  const unit = terragruntUnit(plan);
  const invocation = unit
    ? throughTerragrunt(plan, unit, ["apply", "-input=false", ...options, copy])
    : directly(plan, ["apply", ...options, "--", copy]);
  const withEnv = (env: Invocation["env"]): Invocation => ({ ...invocation, env: { ...invocation.env, ...env } });
  if (!unit || process.platform === "win32") return withEnv({ ...inWorkspace(plan), ...signInWith(credential) });
  const standIn = join(dirname(copy), plan.madeBy);
  await writeFile(standIn, STAND_IN, { mode: 0o700 });
  const tool = await binaryOfUnit(runner, plan, unit);
  const env = {
    TG_TF_PATH: standIn,
    STATEHOUSE_APPLY_TOOL: tool,
    STATEHOUSE_APPLY_PASSWORD: credential,
    STATEHOUSE_APPLY_WORKSPACE: workspaceOf(plan),
  };
  return { ...withEnv(env), toolPidFile: `${standIn}.pid` };
}

/** The folders of the units that this one depends on. */
export async function unitsNeededBy(runner: Runner, unit: string): Promise<string[]> {
  const printed = await runner.capture(terragrunt(unit, ["find", "--dependencies", "--json"]));
  const found: { path: string; dependencies?: string[] }[] =
    printed.status === 0 ? JSON.parse(printed.stdout.toString()) : [];
  const own = found.find(({ path }) => resolve(unit, path) === unit);
  if (!own) throw new Error(`\`terragrunt find\` did not say what this unit depends on. ${causeIn(printed)}`);
  return (own.dependencies ?? []).map((path) => resolve(unit, path));
}
