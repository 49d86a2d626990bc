import { type Command, InvalidArgumentError, Option } from "commander";

const UNIT_SECONDS: Record<string, number> = { "": 1, s: 1, m: 60, h: 3600 };

function seconds(text: string): number {
  const [, amount, unit = ""] = /^(\d+(?:\.\d+)?)([smh]?)$/.exec(text) ?? [];
  if (amount === undefined) throw new InvalidArgumentError("Give seconds, or a time such as 90s, 30m or 2h.");
  return Number(amount) * (UNIT_SECONDS[unit] ?? 1);
}

function count(text: string): number {
  if (!/^[1-9]\d*$/.test(text)) throw new InvalidArgumentError("Give a whole number, 1 or more.");
  return Number(text);
}

/** The parser drops the `--` that parts them. */
function pathsAndToolOptions(operands: string[]): [paths: string[], toolOptions: string[]] {
  const dashes = process.argv.indexOf("--");
  const paths = Math.max(1, operands.length - (dashes < 0 ? 0 : process.argv.length - dashes - 1));
  return [operands.slice(0, paths), operands.slice(paths)];
}

const PATHS = "saved plan files from `plan -out`, or folders to search for them";

export function onPlanFiles(parent: Command, name: string, description: string): Command {
  return parent
    .command(name)
    .description(description)
    .option("--app <app>", "for one file, the app's key, id or shown name; by default the plan file says which")
    .addOption(
      new Option("--tool <name>", "by default the one that made the file").choices(["tofu", "terraform", "terragrunt"]),
    )
    .option("--parallel <count>", "how many plans to work on at once", count, 4)
    .option("--json", "print only JSON on standard output");
}

export function addPlanCommands(program: Command): void {
  const plan = program
    .command("plan")
    .description("review and apply plans from CI; needs STATEHOUSE_URL, and STATEHOUSE_TOKEN or a trusted CI job");

  onPlanFiles(plan, "submit", "send plans for review and print the link; the files themselves are not uploaded")
    .argument("[paths...]", PATHS)
    .option("--complete", "say that the commit's plans are all there, which a folder implies")
    .option("--no-complete", "for a folder in one job of several: more plans may come")
    .option(
      "--check <[name=]file>",
      "attach a report of conftest, checkov, trivy or Infracost, or SARIF; may be repeated",
      (file, earlier: string[] = []) => [...earlier, file],
    )
    .option("--title <text>", "what the change is")
    .option("--description <markdown>", "more about it")
    .option("--author <email or login>", "who made the change, and so cannot approve it; by default from CI or git")
    .option("--repository <url>", "the repository's web address")
    .option("--ref <name>", "a branch or pull request; repeating it adds a revision")
    .option("--commit <hash>", "the commit's hash or address")
    .option("--pull-request <url>", "the pull request's address")
    .option("--ci-url <url>", "this job's address")
    .addOption(new Option("--markdown", "print a masked summary for a pull request comment").conflicts("json"))
    .action(async (paths, options) => {
      process.exitCode = await (await import("../commands/plan-submit")).runSubmit(paths, options);
    });

  onPlanFiles(plan, "wait", "wait for the review: exit status 0 if approved, 1 if not, 3 if none came in time")
    .argument("<paths...>", PATHS)
    .addOption(new Option("--timeout <time>", "seconds, or such as 30m or 2h").argParser(seconds).default(3600, "1h"))
    .action(async (paths, options) => {
      process.exitCode = await (await import("../commands/plan-wait")).runWait(paths, options);
    });

  onPlanFiles(plan, "apply", "apply, in order, the plans that are approved and current; exit status 1 if any is not")
    .usage("[options] <paths...> [-- options for the tool's `apply`, such as -parallelism=5]")
    .argument("<paths...>", PATHS)
    .action(async (operands, options) => {
      const [paths, toolArguments] = pathsAndToolOptions(operands);
      process.exitCode = await (await import("../commands/plan-apply")).runApply(paths, toolArguments, options);
    });
}
