import { spawn } from "node:child_process";

/**
 * Runs a command if this process dies first, even of SIGKILL: a shell waits on a pipe that then closes. Gives the
 * function that calls it off. Where there is no `sh`, nothing happens.
 */
export function ifKilled(...command: string[]): () => void {
  const watchdog = spawn("sh", ["-c", 'read -r line || "$@"', "sh", ...command], {
    stdio: ["pipe", "ignore", "ignore"],
    detached: true,
    windowsHide: true,
  });
  for (const part of [watchdog, watchdog.stdin]) part?.on("error", () => {});
  return () => {
    if (watchdog.stdin?.writable) watchdog.stdin.end("\n");
  };
}
