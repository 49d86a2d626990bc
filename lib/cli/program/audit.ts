import type { Command } from "commander";

export function addAuditCommands(program: Command): void {
  program
    .command("audit")
    .description("work with the audit log")
    .command("verify")
    .description(
      "check the hash chain, its signatures and its checkpoints; through the API if STATEHOUSE_URL and STATEHOUSE_TOKEN are set",
    )
    .argument("[file]", "a download of evidence, or an export as JSON Lines, to check with no server")
    .option("--head <hash>", "a head noted earlier, to detect a cut tail")
    .option("--log <file>", "the server's output, whose checkpoints are checked too; - for standard input")
    .option("--accept-loss", "record that entries are lost, as after restoring a database dump; needs the database")
    .option("--json", "print JSON")
    .action(async (file, options) => {
      process.exitCode = await (await import("../commands/audit-verify")).runAuditVerify(file, options);
    });
}
