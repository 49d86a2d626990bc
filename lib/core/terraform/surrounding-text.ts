/** Takes a state or plan out of what Terragrunt, a CI runner or the tool itself printed around it. */
import { closingQuote } from "./exact-json";
import { UnreadableError } from "./unreadable";

const STAMP = /"(?:format_version|terraform_version)"\s*:/;
/** What is left of a damaged document must not pass for a log. */
const JSON_REMAINS = /"\s*:|^\s*[,\]}"]|[,[]\s*$/;
// biome-ignore lint/suspicious/noControlCharactersInRegex: it starts a colour code, and JSON never holds it bare
const COLOURS = /\x1b\[[\d;]*m/g;

export function severalDocuments(): UnreadableError {
  const advice = "Write each state or plan to a file of its own. With Terragrunt, run `show -json` in one unit.";
  return new UnreadableError("not-json", `The file holds more than one JSON document. ${advice}`);
}

/** Just past the bracket that closes the one at the start. */
function endOfDocument(text: string): number | undefined {
  for (let at = 0, depth = 0; at < text.length; at++) {
    if (text[at] === '"') at = closingQuote(text, at);
    if (at < 0) break;
    if (text[at] === "{") depth++;
    else if (text[at] === "}" && --depth === 0) return at + 1;
  }
  return undefined;
}

/** On the stamp's own line or, if the document is indented, at the end of an earlier one. */
function startOfDocument(text: string, stamp: number): number {
  if (text.startsWith("{")) return 0;
  const lineStart = text.lastIndexOf("\n", stamp) + 1;
  const onLine = text.slice(lineStart, stamp + 1).search(/\{\s*"/);
  return onLine >= 0 ? lineStart + onLine : text.slice(0, lineStart).search(/\{\r?\n/);
}

/** A prefix may hold the time, so its digits can differ from line to line. */
function withoutPrefix(text: string, prefix: string): string {
  const shapeOf = (part: string): string => part.replace(/\d/g, "0");
  const shape = shapeOf(prefix);
  const strip = (line: string): string =>
    shapeOf(line.slice(0, prefix.length)) === shape ? line.slice(prefix.length) : line;
  return prefix.trim() === "" ? text : text.split("\n").map(strip).join("\n");
}

/** The text as it is, unless it is one state or plan amid other output. */
export function withoutSurroundingText(given: string): string {
  if (given.startsWith("{") && given.trimEnd().endsWith("}")) return given;
  const text = given.replace(COLOURS, "");
  const stamp = text.search(STAMP);
  const start = stamp < 0 ? -1 : startOfDocument(text, stamp);
  if (start < 0 || text.startsWith("PK\x03\x04")) return given;
  const ahead = text.slice(0, start);
  if (JSON_REMAINS.test(ahead)) return given;
  const rest = withoutPrefix(text.slice(start), ahead.slice(ahead.lastIndexOf("\n") + 1));
  const end = endOfDocument(rest) ?? rest.length;
  const [document, behind] = [rest.slice(0, end), rest.slice(end)];
  if (!STAMP.test(document)) return start === 0 || !/^\{\s*"/.test(rest) ? given : rest;
  if (STAMP.test(behind) && /^[^"]*\{\s*"/.test(behind) && !/^\s*[,\]}]/.test(behind)) throw severalDocuments();
  return JSON_REMAINS.test(behind) ? rest : document;
}
