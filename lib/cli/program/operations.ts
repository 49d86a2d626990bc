import type { Command } from "commander";

export function addOperationsCommands(program: Command): void {
  program
    .command("backup")
    .description("save the database to an encrypted file; state itself stays in its source")
    .argument("<file>", "where to write it; - for standard output")
    .option("--force", "replace the file if it exists")
    .addHelpText(
      "after",
      "\nReads the server's own settings. While a server holds the embedded database,\nset STATEHOUSE_URL and an admin's STATEHOUSE_TOKEN to take the backup through it.",
    )
    .action(async (file, options) => (await import("../commands/backup")).runBackup(file, options));

  program
    .command("restore")
    .description("load a backup into an empty database, embedded or PostgreSQL")
    .argument("<file>", "what `backup` wrote; - for standard input")
    .addHelpText(
      "after",
      "\nSTATEHOUSE_SECRET must be that of the installation that made the backup.\nAn embedded one keeps it in the file `secret` of its data folder.",
    )
    .action(async (file) => (await import("../commands/restore")).runRestore(file));
}
