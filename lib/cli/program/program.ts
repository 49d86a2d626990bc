/** Each command imports its code only when it runs, so that `show` and `diff` start quickly. */
import type { Command } from "commander";
import { addAdminCommands } from "./admin";
import { addAuditCommands } from "./audit";
import { addDriftCommands } from "./drift";
import { addFileCommands } from "./files";
import { addImportCommands } from "./import";
import { addOperationsCommands } from "./operations";
import { addPlanCommands } from "./plan";
import { newProgram } from "./run";

export function createProgram(): Command {
  const program = newProgram("A dashboard for Terraform and OpenTofu state, on your own bucket.");

  program
    .command("serve")
    .description("run the dashboard; settings come from the environment")
    .action(async () => (await import("../commands/serve")).runServe());

  program
    .command("demo")
    .description("run the dashboard on sample data, kept apart from a real installation's")
    .option("--reset", "discard the demo's data and start afresh")
    .action(async (options) => (await import("../commands/demo")).runDemo(options));

  program
    .command("doctor")
    .description("test settings, access and versioning; exit status 1 if a check fails")
    .option("--json", "print JSON")
    .action(async (options) => {
      process.exitCode = await (await import("../commands/doctor")).runDoctor(options);
    });

  addFileCommands(program);
  addPlanCommands(program);
  addDriftCommands(program);
  addImportCommands(program);
  addAuditCommands(program);
  addAdminCommands(program);
  addOperationsCommands(program);
  return program;
}
