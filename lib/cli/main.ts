#!/usr/bin/env node
import { CommanderError } from "commander";
import { createProgram } from "./program/program";

const BAD_INPUT = 2;

// The reader went away, as `| head` does.
process.stdout.on("error", (error: NodeJS.ErrnoException) => {
  if (error.code !== "EPIPE") throw error;
  process.exit(process.exitCode);
});

try {
  await createProgram().parseAsync();
} catch (error) {
  if (error instanceof CommanderError) {
    process.exitCode = error.exitCode === 0 ? 0 : BAD_INPUT;
  } else {
    const message = error instanceof Error ? error.message : String(error);
    process.stderr.write(`statehouse: ${message.replace(/\s*\n\s*/g, " ")}\n`);
    process.exitCode = BAD_INPUT;
  }
}
