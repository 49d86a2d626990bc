/** Says why a file is not JSON: it ends early, or it is whole and damaged, and where. */
import { closingQuote, truncated } from "./exact-json";
import { severalDocuments } from "./surrounding-text";
import { badFile, UnreadableError } from "./unreadable";

const SPACE = /[ \t\r\n]*/y;
const LITERAL = /true|false|null|-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?/y;
const UNFINISHED_LITERAL = /(?:t|tr|tru|f|fa|fal|fals|n|nu|nul|-?\d*\.?\d*(?:[eE][+-]?)?)$/y;
// biome-ignore lint/suspicious/noControlCharactersInRegex: a string may not hold them
const ESCAPE_OR_CONTROL = /\\(?:["\\/bfnrt]|u[\da-fA-F]{4}|(?:u[\da-fA-F]{0,3})?$)|([\\\x00-\x1f])/g;

type Expected = "value" | "key" | ":" | ",";

function lengthAt(pattern: RegExp, text: string, at: number): number | undefined {
  pattern.lastIndex = at;
  return pattern.exec(text)?.[0].length;
}

function faultInString(content: string): number | undefined {
  for (const { index, 1: fault } of content.matchAll(ESCAPE_OR_CONTROL)) if (fault) return index;
  return undefined;
}

/** Where the text stops being JSON. Undefined if more text could complete it. `JSON.parse` does not always say. */
function firstFault(text: string): number | undefined {
  const closers: string[] = [];
  let expected: Expected = "value";
  let mayClose = false;
  for (let at = 0; ; ) {
    at += lengthAt(SPACE, text, at) ?? 0;
    const character = text[at];
    // An indented file that reaches its unindented last bracket is all there.
    if (character === undefined) return text.endsWith("\n}") ? at - 1 : undefined;
    let length = 1;
    const closes = character === closers.at(-1) && (mayClose || expected === ",");
    mayClose = false;
    if (closes) {
      closers.pop();
      expected = ",";
    } else if (expected === "," || expected === ":") {
      if (character !== expected || closers.length === 0) return at;
      expected = expected === "," && closers.at(-1) === "}" ? "key" : "value";
    } else if (character === '"') {
      const end = closingQuote(text, at);
      const fault = faultInString(text.slice(at + 1, end < 0 ? undefined : end));
      if (fault !== undefined) return at + 1 + fault;
      // If the last string runs on over all the closing brackets, only its quote is lost.
      if (end < 0) return text.endsWith(closers.toReversed().join("")) ? at : undefined;
      length = end + 1 - at;
      expected = expected === "key" ? ":" : ",";
    } else if (expected === "key") {
      return at;
    } else if (character === "{" || character === "[") {
      closers.push(character === "{" ? "}" : "]");
      expected = character === "{" ? "key" : "value";
      mayClose = true;
    } else {
      if (lengthAt(UNFINISHED_LITERAL, text, at)) return undefined;
      length = lengthAt(LITERAL, text, at) ?? 0;
      if (length === 0) return at;
      expected = ",";
    }
    at += length;
  }
}

/** In the file as its owner sees it, with whatever stood in front of the JSON. */
function placeOf(fault: number, json: string, file: string): string {
  const start = file.indexOf(json.slice(0, fault));
  const ahead = start < 0 ? json.slice(0, fault) : file.slice(0, start + fault);
  let line = 1;
  for (let at = ahead.indexOf("\n"); at >= 0; at = ahead.indexOf("\n", at + 1)) line++;
  return `line ${line}, column ${ahead.length - ahead.lastIndexOf("\n")}`;
}

const FIX_POWERSHELL =
  "It is UTF-16, which points to PowerShell, whose console encoding garbles text that is not ASCII. Run `[Console]::OutputEncoding = [Text.Encoding]::UTF8` there, then make the file again.";

/** `json` is the part of the file that failed to parse. */
export function explainDamage(json: string, file: { text: string; isUtf16: boolean }): UnreadableError {
  const fault = firstFault(json);
  if (fault === undefined) return truncated();
  if (/^\{\s*"(?:format_)?version"/.test(json.slice(fault, fault + 80)) && json.slice(0, fault).trimEnd().endsWith("}"))
    return severalDocuments();
  const what = `The file is damaged: it is not valid JSON at ${placeOf(fault, json, file.text)}.`;
  return file.isUtf16 ? new UnreadableError("not-json", `${what} ${FIX_POWERSHELL}`) : badFile("not-json", what);
}
