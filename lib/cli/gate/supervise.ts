/** Sees that a running tool is told to stop once, whether this process is asked to stop or is killed. */
import type { ChildProcess } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { ifKilled } from "./watchdog";

const LOOK_EVERY_MS = 100;

export interface Supervised {
  signal(signal: NodeJS.Signals): void;
}

/** With `pidFile`, the child is a launcher, and from when that file names the tool, the tool is the one to tell. */
export function supervise(child: ChildProcess, pidFile?: string): Supervised {
  const stopIfKilled = (pid: number | undefined): (() => void) => ifKilled("kill", "-TERM", String(pid));
  let callOff = stopIfKilled(child.pid);
  let toolPid = 0;

  function lookForTool(): void {
    if (toolPid || !pidFile || !existsSync(pidFile)) return;
    toolPid = Number(readFileSync(pidFile, "utf8"));
    if (!toolPid) return;
    callOff();
    callOff = stopIfKilled(toolPid);
  }

  const looking = pidFile ? setInterval(lookForTool, LOOK_EVERY_MS) : undefined;
  function release(): void {
    clearInterval(looking);
    callOff();
  }
  child.on("exit", release);

  return {
    signal(signal) {
      lookForTool();
      // A SIGKILL often follows, and must not bring the tool a second signal.
      release();
      try {
        if (toolPid) process.kill(toolPid, signal);
        else child.kill(signal);
      } catch {
        // The tool has ended, and the launcher is running its hooks.
        child.kill(signal);
      }
    },
  };
}
