/** Runs Terraform, OpenTofu or Terragrunt. */
import { type ChildProcess, type StdioOptions, spawn } from "node:child_process";
import { accessSync, constants as files } from "node:fs";
import { constants } from "node:os";
import { delimiter, join } from "node:path";
import type { ToolName } from "./plan-file";
import { type Supervised, supervise } from "./supervise";

const ON_WINDOWS = process.platform === "win32";
const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;
/** A launcher such as npx passes on a Ctrl-C that has reached us already. */
const ECHO_MS = 300;

export function isInstalled(tool: string): boolean {
  return (process.env.PATH ?? "").split(delimiter).some((folder) => {
    try {
      accessSync(join(folder, ON_WINDOWS ? `${tool}.exe` : tool), files.X_OK);
      return true;
    } catch {
      return false;
    }
  });
}

export function chooseTool(wanted: ToolName | undefined, madeBy: ToolName): ToolName {
  const candidates: ToolName[] = wanted ? [wanted] : [madeBy, "terraform", "tofu"];
  const tool = candidates.find(isInstalled);
  if (!tool) throw new Error(`${wanted ?? madeBy} is not on the PATH. Install it, or choose the other with --tool.`);
  return tool;
}

export interface Invocation {
  command: string;
  args: string[];
  directory: string;
  /** Added to this process's. An undefined one is taken away. */
  env?: Record<string, string | undefined>;
  /** Where the tool leaves its process id, if the command only starts it. */
  toolPidFile?: string;
  /** It is killed after this long, so only for one that writes nothing. */
  timeoutMs?: number;
}

export interface Printed {
  status: number;
  stdout: Buffer;
  stderr: string;
}

export interface Runner {
  /** The first signal that this process was sent, if any. */
  readonly signal: NodeJS.Signals | undefined;
  /** Gives the exit status. After a signal it starts nothing. */
  run(invocation: Invocation, stdio: StdioOptions): Promise<number>;
  /** The same, keeping what it prints. After a signal it throws. */
  capture(invocation: Invocation): Promise<Printed>;
}

function statusOf(signal: NodeJS.Signals): number {
  return 128 + constants.signals[signal];
}

/**
 * Each tool gets a process group of its own, so that a signal reaches it once, from here. Were it also to get the one
 * that a terminal or CI runner sends the whole group, it would take the pair as an order to quit without saving state.
 */
export async function withRunner<T>(use: (runner: Runner) => Promise<T>): Promise<T> {
  const running = new Set<Supervised>();
  let firstSignal: NodeJS.Signals | undefined;
  let signalledAt = 0;

  function passOn(signal: NodeJS.Signals): void {
    firstSignal ??= signal;
    // On Windows the console tells the tool itself, and `kill` would end it outright.
    if (ON_WINDOWS || Date.now() - signalledAt < ECHO_MS) return;
    signalledAt = Date.now();
    // The tools stop gracefully for the other two, but die of a hang-up.
    for (const tool of running) tool.signal(signal === "SIGHUP" ? "SIGTERM" : signal);
  }

  function run(invocation: Invocation, stdio: StdioOptions, listen?: (child: ChildProcess) => void): Promise<number> {
    if (firstSignal) return Promise.resolve(statusOf(firstSignal));
    const { command, args, directory } = invocation;
    // Providers and provisioners have no business with the tokens.
    const withheld = { STATEHOUSE_TOKEN: undefined, STATEHOUSE_ID_TOKEN: undefined };
    const env = { ...process.env, PWD: directory, ...invocation.env, ...withheld };
    const limit = { timeout: invocation.timeoutMs, killSignal: "SIGKILL" } as const;
    const child = spawn(command, args, { stdio, env, cwd: directory, detached: !ON_WINDOWS, ...limit });
    if (child.pid && !ON_WINDOWS) {
      const supervised = supervise(child, invocation.toolPidFile);
      running.add(supervised);
      child.on("exit", () => running.delete(supervised));
    }
    listen?.(child);
    return new Promise((resolve, reject) => {
      child.on("error", (error) => reject(new Error(`${command} could not be run (${error.message}).`)));
      // What a killed launcher has started would keep its pipes open.
      if (invocation.timeoutMs)
        child.on("exit", (_code, signal) => signal && child.stdio.map((pipe) => pipe?.destroy()));
      child.on("close", (code, signal) => resolve(code ?? statusOf(signal ?? "SIGKILL")));
    });
  }

  async function capture(invocation: Invocation): Promise<Printed> {
    const [stdout, stderr]: [Buffer[], Buffer[]] = [[], []];
    const status = await run(invocation, ["ignore", "pipe", "pipe"], (child) => {
      child.stdout?.on("data", (chunk: Buffer) => stdout.push(chunk));
      child.stderr?.on("data", (chunk: Buffer) => stderr.push(chunk));
    });
    if (firstSignal) throw new Error(`Stopped by ${firstSignal}.`);
    return { status, stdout: Buffer.concat(stdout), stderr: Buffer.concat(stderr).toString() };
  }

  for (const signal of SIGNALS) process.on(signal, passOn);
  try {
    return await use({
      run,
      capture,
      get signal() {
        return firstSignal;
      },
    });
  } finally {
    for (const signal of SIGNALS) process.off(signal, passOn);
  }
}
