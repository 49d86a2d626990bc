/** Just enough of HCL to cut a body into its arguments and blocks. Terraform has already accepted the text. */

export interface Item {
  /** An argument's name, or a block's type and labels. */
  names: string[];
  /** Of its value or body, without comments and spacing. A line's end is a token. */
  tokens: string[];
}

const SPACING = /[^\S\n]+|(?:#|\/\/)[^\n]*|\/\*[\s\S]*?\*\//y;
const HEREDOC = /<<-?([\p{L}_][\p{L}\p{N}_-]*)\r?\n(?:[^\n]*\n)*?[ \t]*\1[ \t]*(?=\r?\n|$)/uy;
const WORD = /[\p{L}\p{N}_-]+|[\s\S]/uy;
const STRING_PIECE = /\\[\s\S]|\$\$\{|%%\{|[$%]\{|[\s\S]/y;

function matchAt(pattern: RegExp, text: string, at: number): string | undefined {
  pattern.lastIndex = at;
  return pattern.exec(text)?.[0];
}

function depthChange(token: string): number {
  if (token.length !== 1) return 0;
  return "{[(".includes(token) ? 1 : "}])".includes(token) ? -1 : 0;
}

/** A string is one token, with the expressions inside it. */
function stringAt(text: string, start: number): string {
  let depth = 0;
  for (let at = start + 1; at < text.length; ) {
    const piece = depth > 0 ? tokenAt(text, at) : (matchAt(STRING_PIECE, text, at) ?? " ");
    at += piece.length;
    if (depth > 0) depth += depthChange(piece);
    else if (piece === "${" || piece === "%{") depth = 1;
    else if (piece === '"') return text.slice(start, at);
  }
  return text.slice(start);
}

function tokenAt(text: string, at: number): string {
  if (text[at] === '"') return stringAt(text, at);
  return matchAt(SPACING, text, at) ?? matchAt(HEREDOC, text, at) ?? matchAt(WORD, text, at) ?? " ";
}

export function tokensOf(text: string): string[] {
  const tokens: string[] = [];
  for (let at = 0; at < text.length; ) {
    const token = tokenAt(text, at);
    if (matchAt(SPACING, token, 0) === undefined) tokens.push(token);
    at += token.length;
  }
  return tokens;
}

function itemOf(line: string[]): Item[] {
  const opening = line.findIndex((token) => token === "=" || token === "{");
  if (opening < 1) return [];
  const names = line.slice(0, opening).map((name) => name.replace(/^"|"$/g, ""));
  return [{ names, tokens: line.slice(opening + 1, line[opening] === "{" ? -1 : undefined) }];
}

export function itemsIn(tokens: readonly string[]): Item[] {
  const lines: string[][] = [[]];
  let depth = 0;
  for (const token of tokens) {
    depth += depthChange(token);
    if (token === "\n" && depth === 0) lines.push([]);
    else lines.at(-1)?.push(token);
  }
  return lines.flatMap(itemOf);
}
