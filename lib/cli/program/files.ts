import { type Command, Option } from "commander";

function withFormats(command: Command): Command {
  return command
    .addOption(new Option("--json", "print JSON").conflicts("markdown"))
    .option("--markdown", "print Markdown")
    .option("--color", "colour the text even when it is piped")
    .option("--no-color", "never colour the text");
}

export function addFileCommands(program: Command): void {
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
}
