import type { Command } from "commander";

export function addAdminCommands(program: Command): void {
  program
    .command("admin")
    .description("manage accounts from the server")
    .command("recover")
    .description("make an account an enabled admin and print a one-time link that signs in to it")
    .argument("<email>", "the account's email")
    .action(async (email) => (await import("../commands/recover")).runRecover(email));
}
