import { type Command, InvalidArgumentError, Option } from "commander";

const UNIT_SECONDS: Record<string, number> = { "": 1, s: 1, m: 60, h: 3600 };

function seconds(text: string): number {
  const [, amount, unit = ""] = /^(\d+(?:\.\d+)?)([smh]?)$/.exec(text) ?? [];
  if (amount === undefined) throw new InvalidArgumentError("Give seconds, or a time such as 90s, 30m or 2h.");
  return Number(amount) * (UNIT_SECONDS[unit] ?? 1);
}

function onPlanFile(parent: Command, name: string, description: string): Command {
  return parent
    .command(name)
    .description(description)
    .argument("<file>", "a saved plan file, from `plan -out`")
    .option("--app <app>", "the app's key, id or shown name; by default the plan file says which")
    .addOption(new Option("--tool <name>", "by default the one that made the file").choices(["tofu", "terraform"]))
    .option("--json", "print only JSON on standard output");
}

export function addPlanCommands(program: Command): void {
  const plan = program.command("plan").description("the CI gate; needs STATEHOUSE_URL and STATEHOUSE_TOKEN");

  onPlanFile(plan, "submit", "send a plan for review and print its link; the file itself is not uploaded")
    .option("--title <text>", "what the change is")
    .option("--description <markdown>", "more about it")
    .option("--author <email or login>", "who made the change, and so cannot approve it; by default from CI or git")
    .option("--repository <url>", "the repository's web address")
    .option("--ref <name>", "a branch or pull request; repeating it adds a revision")
    .option("--commit <hash>", "the commit's hash or address")
    .option("--pull-request <url>", "the pull request's address")
    .option("--ci-url <url>", "this job's address")
    .addOption(new Option("--markdown", "print a masked summary for a pull request comment").conflicts("json"))
    .action(async (file, options) => {
      process.exitCode = await (await import("../commands/plan-submit")).runSubmit(file, options);
    });

  onPlanFile(plan, "wait", "wait for a verdict: exit status 0 if approved, 1 if not, 3 if none came in time")
    .addOption(new Option("--timeout <time>", "seconds, or such as 30m or 2h").argParser(seconds).default(3600, "1h"))
    .action(async (file, options) => {
      process.exitCode = await (await import("../commands/plan-wait")).runWait(file, options);
    });

  onPlanFile(plan, "apply", "apply a plan file if it is approved and still current; exit status 1 if it is not")
    .argument("[options...]", "after --, options for the tool's `apply`, such as -parallelism=5")
    .action(async (file, toolArguments, options) => {
      process.exitCode = await (await import("../commands/plan-apply")).runApply(file, toolArguments, options);
    });
}
