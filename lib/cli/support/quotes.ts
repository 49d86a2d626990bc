/** Messages mark commands with backticks, for pages and chat. A terminal gets quotes, as Terraform writes them. */
export function withQuotes(message: string): string {
  return message.replace(/`([^`]+)`/g, '"$1"');
}
