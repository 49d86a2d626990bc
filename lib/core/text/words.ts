export function plural(count: number, noun: string, nouns = `${noun}s`): string {
  // Loading `Intl` to place the commas would add a twentieth of a second to each command.
  return `${String(count).replace(/\B(?=(?:\d{3})+$)/g, ",")} ${count === 1 ? noun : nouns}`;
}

/** "a, b, c and 4 more". */
export function listed(items: readonly string[], limit = 5): string {
  if (items.length > limit) return `${items.slice(0, limit).join(", ")} and ${items.length - limit} more`;
  return items.length > 1 ? `${items.slice(0, -1).join(", ")} and ${items.at(-1)}` : (items[0] ?? "");
}

/** Like `listed`, where only the first few of `total` are at hand. */
export function firstInWords(first: readonly string[], total: number): string {
  return total > first.length ? `${first.join(", ")} and ${total - first.length} more` : listed(first, total);
}
