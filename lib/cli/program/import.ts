import type { Command } from "commander";

const HELP = `
With STATEHOUSE_URL and STATEHOUSE_TOKEN (scope state:write) it goes through that server.
Otherwise it takes the settings of \`serve\` and stores the files itself.
It overwrites nothing, leaves the local files alone, and can be run again.
Exit status: 1 if any state was not imported.`;

export function addImportCommands(program: Command): void {
  program
    .command("import")
    .description("copy local state files, with their backups and workspaces, into a source")
    .argument("<dir>", "the folder to search for *.tfstate")
    .option("--dry-run", "show what would be stored, and store nothing")
    .option("--prefix <folder>", "put every app's name under this folder")
    .option("--source <address>", "the source to store into, such as s3://bucket/prefix")
    .option("--json", "print JSON")
    .addHelpText("after", HELP)
    .action(async (directory, options) => {
      process.exitCode = await (await import("../commands/import")).runImport(directory, options);
    });
}
