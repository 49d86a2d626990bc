import type { Command } from "commander";
import { onPlanFiles } from "./plan";

export function addDriftCommands(program: Command): void {
  const drift = program
    .command("drift")
    .description("scheduled checks; needs STATEHOUSE_URL, and STATEHOUSE_TOKEN or a trusted CI job");

  onPlanFiles(drift, "submit", "record what scheduled plans found, normal or refresh-only; it opens no review")
    .argument("<paths...>", "saved plan files, folders to search for them, or with --app one plan's JSON")
    .option("--exit-code", "exit status 1 if an app has drifted, or a plan cannot show that it is clean")
    .action(async (paths, options) => {
      process.exitCode = await (await import("../commands/drift-submit")).runDriftSubmit(paths, options);
    });
}
