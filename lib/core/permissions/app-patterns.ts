/** Every field that chooses apps takes patterns separated by commas. `\,` is a comma that is part of a name. */

/** Each as it was typed. */
export function patternsIn(text: string): string[] {
  return text.split(/(?<!\\),/).flatMap((pattern) => pattern.trim() || []);
}

/** Each as `globMatches` takes it. */
export function globsIn(text: string): string[] {
  return text.includes(",") ? patternsIn(text).map((pattern) => pattern.replaceAll("\\,", ",")) : [text];
}
