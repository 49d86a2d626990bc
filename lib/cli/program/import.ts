import type { Command } from "commander";

const HELP = `
With STATEHOUSE_URL and STATEHOUSE_TOKEN (scope state:write) it goes through that server.
With neither, or with --direct, it takes the settings of \`serve\` and stores the files itself.
Over a stored state it adds only a later serial of the same lineage.
It leaves the local files alone, and can be run again.
Exit status: 1 if any state was not imported.`;

export function addImportCommands(program: Command): void {
  program
    .command("import")
    .description("copy local state files, with their backups and workspaces, into a source")
    .argument("<path>", "a state file, or a folder to search for *.tfstate")
    .option("--dry-run", "show what would be stored, and store nothing")
    .option("--prefix <folder>", "put every app's name under this folder")
    .option("--source <address>", "the source to store into, such as s3://bucket/prefix")
    .option("--direct", "store the files with the settings of `serve`, and ask no server")
    .option("--json", "print JSON")
    .addHelpText("after", HELP)
    .action(async (path, options) => {
      process.exitCode = await (await import("../commands/import")).runImport(path, options);
    });
}
