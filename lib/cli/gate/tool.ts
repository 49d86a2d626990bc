/** Runs Terraform or OpenTofu. */
import { type ChildProcess, type StdioOptions, spawn } from "node:child_process";
import { accessSync, constants as files } from "node:fs";
import { constants } from "node:os";
import { delimiter, join } from "node:path";
import { stripVTControlCharacters } from "node:util";
import { visible } from "@/lib/core/report/lines";
import type { ToolName } from "./plan-file";
import { ifKilled } from "./watchdog";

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

export interface Runner {
  /** The first signal that this process was sent, if any. */
  readonly signal: NodeJS.Signals | undefined;
  /** The plan's `show -json`. */
  show(file: string): Promise<Buffer>;
  /** Gives the exit status. After a signal it starts nothing. */
  run(args: string[], stdio: StdioOptions, env?: Record<string, string>): Promise<number>;
}

function statusOf(signal: NodeJS.Signals): number {
  return 128 + constants.signals[signal];
}

function showFailure(tool: ToolName, stderr: string): Error {
  const said = stripVTControlCharacters(stderr).replace(/[│╷╵\s]+/g, " ");
  const cause = visible(
    said
      .slice(Math.max(0, said.indexOf("Error:")))
      .trim()
      .slice(0, 600),
  );
  return new Error(`\`${tool} show -json\` failed. Run this where the plan was made, after \`${tool} init\`. ${cause}`);
}

/**
 * The tool gets a process group of its own, so that a signal reaches it once, from here. Were it also to get the one
 * that a terminal or CI runner sends the whole group, it would take the pair as an order to quit without saving state.
 */
export async function withRunner<T>(tool: ToolName, use: (runner: Runner) => Promise<T>): Promise<T> {
  let child: ChildProcess | undefined;
  let firstSignal: NodeJS.Signals | undefined;
  let signalledAt = 0;
  let callOffStop: (() => void) | undefined;

  function passOn(signal: NodeJS.Signals): void {
    firstSignal ??= signal;
    // On Windows the console tells the tool itself, and `kill` would end it outright.
    if (ON_WINDOWS || Date.now() - signalledAt < ECHO_MS) return;
    signalledAt = Date.now();
    // A SIGKILL often follows, and must not bring the tool a second signal.
    callOffStop?.();
    // The tools stop gracefully for the other two, but die of a hang-up.
    child?.kill(signal === "SIGHUP" ? "SIGTERM" : signal);
  }

  function start(args: string[], stdio: StdioOptions, extra: Record<string, string> = {}): Promise<number> {
    if (firstSignal) return Promise.resolve(statusOf(firstSignal));
    // Providers and provisioners have no business with the token.
    const env = { ...process.env, ...extra, STATEHOUSE_TOKEN: undefined };
    const started = spawn(tool, args, { stdio, env, detached: !ON_WINDOWS });
    child = started;
    if (started.pid && !ON_WINDOWS) callOffStop = ifKilled("kill", "-TERM", String(started.pid));
    started.on("exit", () => callOffStop?.());
    return new Promise((resolve, reject) => {
      started.on("error", (error) => reject(new Error(`${tool} could not be run (${error.message}).`)));
      started.on("close", (code, signal) => resolve(code ?? statusOf(signal ?? "SIGKILL")));
    });
  }

  async function show(file: string): Promise<Buffer> {
    const [stdout, stderr]: [Buffer[], Buffer[]] = [[], []];
    const finished = start(["show", "-json", file], ["ignore", "pipe", "pipe"]);
    child?.stdout?.on("data", (chunk: Buffer) => stdout.push(chunk));
    child?.stderr?.on("data", (chunk: Buffer) => stderr.push(chunk));
    const status = await finished;
    if (firstSignal) throw new Error(`Stopped by ${firstSignal}.`);
    if (status !== 0) throw showFailure(tool, Buffer.concat(stderr).toString());
    return Buffer.concat(stdout);
  }

  for (const signal of SIGNALS) process.on(signal, passOn);
  try {
    return await use({
      show,
      run: start,
      get signal() {
        return firstSignal;
      },
    });
  } finally {
    for (const signal of SIGNALS) process.off(signal, passOn);
  }
}
