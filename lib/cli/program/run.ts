/** What the full command and the one-file client share. */

import { setFlagsFromString } from "node:v8";
import { Command, CommanderError } from "commander";
import { hasProxy } from "@/lib/platform/http/proxy-rules";
import { LITTLE_INLINING } from "@/lib/platform/process/inlining";
import manifest from "@/package.json" with { type: "json" };
import { withQuotes } from "../support/quotes";

const BAD_INPUT = 2;

export function newProgram(description: string): Command {
  return new Command("statehouse")
    .description(description)
    .version(manifest.version)
    .configureOutput({
      writeOut: (help) => process.stdout.write(withQuotes(help)),
      writeErr: (help) => process.stderr.write(withQuotes(help)),
    })
    .exitOverride();
}

export async function runProgram(program: Command): Promise<void> {
  setFlagsFromString(LITTLE_INLINING);
  // The reader went away, as `| head` does.
  process.stdout.on("error", (error: NodeJS.ErrnoException) => {
    if (error.code !== "EPIPE") throw error;
    process.exit(process.exitCode);
  });

  try {
    // Loading HTTP and TLS would slow the commands that need neither.
    if (hasProxy(process.env)) await (await import("@/lib/platform/http/proxy")).followProxy();
    await program.parseAsync();
  } catch (error) {
    if (error instanceof CommanderError) {
      process.exitCode = error.exitCode === 0 ? 0 : BAD_INPUT;
    } else {
      const message = error instanceof Error ? error.message : String(error);
      process.stderr.write(`statehouse: ${withQuotes(message).replace(/\s*\n\s*/g, " ")}\n`);
      process.exitCode = BAD_INPUT;
    }
  }
}
