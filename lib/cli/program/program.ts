/** Each command imports its code only when it runs, so that `show` and `diff` start quickly. */
import { Command, Option } from "commander";
import manifest from "@/package.json" with { type: "json" };
import { addAdminCommands } from "./admin";
import { addAuditCommands } from "./audit";
import { addImportCommands } from "./import";
import { addOperationsCommands } from "./operations";
import { addPlanCommands } from "./plan";

function withFormats(command: Command): Command {
  return command
    .addOption(new Option("--json", "print JSON").conflicts("markdown"))
    .option("--markdown", "print Markdown")
    .option("--color", "colour the text even when it is piped")
    .option("--no-color", "never colour the text");
}

export function createProgram(): Command {
  const program = new Command("statehouse")
    .description("A dashboard for Terraform and OpenTofu state, on your own bucket.")
    .version(manifest.version)
    .exitOverride();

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

  withFormats(program.command("show"))
    .description("print a state or plan, masked; needs no server")
    .argument("<file>", "a state, or the output of `show -json`; - for standard input")
    .action(async (file, options) => {
      process.exitCode = await (await import("../commands/show")).runShow(file, options);
    });

  withFormats(program.command("diff"))
    .description("compare two states or two plans; needs no server")
    .argument("<a>", "the earlier file; - for standard input")
    .argument("<b>", "the later file")
    .option("--exit-code", "exit with status 1 if they differ")
    .action(async (a, b, options) => {
      process.exitCode = await (await import("../commands/diff")).runDiff(a, b, options);
    });

  addPlanCommands(program);
  addImportCommands(program);
  addAuditCommands(program);
  addAdminCommands(program);
  addOperationsCommands(program);
  return program;
}
