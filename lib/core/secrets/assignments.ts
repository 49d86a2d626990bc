/** Secrets given to a telling name in free text: YAML, scripts, env files, HCL, XML and connection strings. */
import { findDeclarations } from "./declarations";
import { isSecretByName, type Naming, namingOf, namingWithin } from "./names";
import type { Span } from "./spans";

/** Every telling name has one of these in it. */
export const NAME_HINT =
  /pass|pw|secret|token|key|cred|psk|auth|bearer|conn|kube|crypt|sas|salt|pepper|webhook|cookie/i;

const ASSIGNMENT =
  /(?<![\w.:-])(?:(--[\w-]{2,60})[ \t]+(?![-=])|([\w.-]{2,100})(?:\\*["']\]?[ \t]*:|(?:\\*["']\]?)?[ \t]{0,80}(?:=>|:=|=(?!=)|:(?=[\s"']))|(?<=<[\w.-]+)>)[ \t]*)/g;
const DOUBLE_QUOTED = /"(?!\s)((?:[^"\\]|\\.){0,16384})"/y;
const OTHER_QUOTED = /'((?:[^'\n]|''){0,8192})'|(\\{1,7}")([^\n]{0,8192}?)\2/y;
const REST_OF_LINE = /[^\r\n]+/y;
const WORD_END = /\s|["'`](?!\w)|[;&,][\w.-]{1,40}=|;[A-Za-z]{0,20}(?!\S)|\\n/g;
const ELEMENT_TEXT = /[^<\n]{1,8192}(?=<\/)/y;
const BLOCK_HEADER = /[|>][+\d-]{0,2}[ \t]*\r?\n/y;
const LINE = /([ \t]*)([^\r\n]*)(?:\r?\n|$)/y;
const LIST_ITEM = /(\r?\n *- +["']?)([^\s"']+)["']?(?<!:) *(?=\r?\n|$)/y;
const NAME_ON_NEXT_LINE = /[^\n]{1,2048}\n +"?name"?: *["']?([\w.-]{1,100})/y;
const SECRET_MANIFEST = /^ *["']?kind["']?: *["']?Secret["']?\s*$/m;
/** The line that opens a block of data, or the data itself where it is written on that line in braces. */
const MANIFEST_DATA = /^( *)"?(?:data|stringData)"?: *(?:\r?\n|(\{[^{}\n][^\n]*\}))/gm;

interface Found {
  start: number;
  end: number;
  secret: string;
  /** A lone word in the middle of a line, which may be prose. */
  loose?: true;
}

function matchAt(pattern: RegExp, text: string, at: number): RegExpExecArray | null {
  pattern.lastIndex = at;
  return pattern.exec(text);
}

function found(start: number, secret: string): Found {
  return { start, end: start + secret.length, secret };
}

/** The column of a name that starts its line, list dash and quote aside. */
function indentOf(text: string, at: number): number | undefined {
  const lead = /(?:^|\n)([ \t-]*)["']?$/.exec(text.slice(Math.max(0, at - 100), at));
  return lead?.[1]?.length;
}

/** The lines from `at` on that are indented further than `indent`. */
function indentedBlock(text: string, at: number, indent: number): Found | undefined {
  let start: number | undefined;
  let end = at;
  for (let line = matchAt(LINE, text, at); line?.[0]; line = LINE.exec(text)) {
    const [, lead = "", content = ""] = line;
    if (content === "") continue;
    if (lead.length <= indent) break;
    start ??= line.index + lead.length;
    end = line.index + lead.length + content.length;
  }
  return start === undefined ? undefined : found(start, text.slice(start, end));
}

function unescaped(body: string): string {
  try {
    return body.includes("\\") ? JSON.parse(`"${body}"`) : body;
  } catch {
    return body;
  }
}

function valueAfter(text: string, assignment: RegExpExecArray): Found | undefined {
  const at = assignment.index + assignment[0].length;
  const separator = assignment[0].trimEnd().slice(-2);
  const double = matchAt(DOUBLE_QUOTED, text, at)?.[1];
  if (double !== undefined) return { ...found(at + 1, double), secret: unescaped(double) };
  const other = matchAt(OTHER_QUOTED, text, at);
  if (other) return found(at + (other[2]?.length ?? 1), other[1] ?? other[3] ?? "");
  if (separator.endsWith(">") && separator !== "=>") return found(at, matchAt(ELEMENT_TEXT, text, at)?.[0] ?? "");
  if (text[at] === "{" || text[at] === "[") return undefined;
  const indent = indentOf(text, assignment.index);
  const colon = separator.endsWith(":");
  if (colon && indent !== undefined && matchAt(BLOCK_HEADER, text, at)) {
    return indentedBlock(text, BLOCK_HEADER.lastIndex, indent);
  }
  if (indent !== undefined && (colon || assignment[0].endsWith("= "))) {
    const line = matchAt(REST_OF_LINE, text, at)?.[0] ?? "";
    return found(at, (line.split(" #", 1)[0] ?? "").trimEnd());
  }
  WORD_END.lastIndex = at;
  const word = text.slice(at, WORD_END.exec(text)?.index);
  if (colon) return { ...found(at, word.replace(/[,}\].]{1,8}$/, "")), loose: true };
  return found(at, word);
}

/** Every value under `data` and `stringData` in the YAML of a Kubernetes Secret. */
function findManifestData(text: string, spans: Span[]): void {
  let offset = 0;
  for (const document of text.split(/^(?=---)/m)) {
    for (const header of SECRET_MANIFEST.test(document) ? document.matchAll(MANIFEST_DATA) : []) {
      if (header[2]) {
        const end = offset + header.index + header[0].length;
        spans.push({ start: end - header[2].length, end, reason: "type" });
        continue;
      }
      const block = indentedBlock(document, header.index + header[0].length, header[1]?.length ?? 0);
      if (!block) continue;
      const entries = /[\w.-]{1,253}["']?: +/g;
      entries.lastIndex = block.start;
      for (let entry = entries.exec(document); entry && entry.index < block.end; entry = entries.exec(document)) {
        const value = valueAfter(document, entry);
        if (!value?.secret) continue;
        spans.push({ start: offset + value.start, end: offset + value.end, reason: "type", secret: value.secret });
        entries.lastIndex = value.end;
      }
    }
    offset += document.length;
  }
}

/** The items of a YAML list of plain values that starts on the line after `at`. */
function findListItems(text: string, at: number, naming: Naming, spans: Span[]): void {
  for (let item = matchAt(LIST_ITEM, text, at); item; item = LIST_ITEM.exec(text)) {
    const [, lead = "", secret = ""] = item;
    const start = item.index + lead.length;
    if (isSecretByName(naming, secret)) spans.push({ start, end: start + secret.length, reason: "name" });
  }
}

/** In `value: …` followed by `name: DB_PASSWORD` in the same list item, the second names the first. */
function namingFromNextLine(text: string, at: number): Naming {
  return namingOf(matchAt(NAME_ON_NEXT_LINE, text, at)?.[1] ?? "");
}

export function findAssignments(text: string, spans: Span[]): void {
  if (text.includes("Secret") && SECRET_MANIFEST.test(text)) findManifestData(text, spans);
  findDeclarations(text, spans);
  // In `name: DB_PASSWORD` followed by `value: …`, the first names the second.
  let announced: Naming = "plain";
  // Weak names are passed over inside a long value that was just read, which keeps the scan linear.
  let readUntil = 0;
  // The YAML block under a telling name.
  let parent: { naming: Naming; end: number } = { naming: "plain", end: 0 };
  ASSIGNMENT.lastIndex = 0;
  for (let assignment = ASSIGNMENT.exec(text); assignment; assignment = ASSIGNMENT.exec(text)) {
    const name = assignment[1] ?? assignment[2] ?? "";
    const announces = /^(?:name|key)$/i.test(name);
    const at = assignment.index + assignment[0].length;
    // An annotation's name starts with a domain and a slash.
    const annotates = text[assignment.index - 1] === "/" && assignment[0].includes(":");
    let naming: Naming = namingWithin(
      at < parent.end ? parent.naming : "plain",
      annotates && /secret$/i.test(name) ? `/${name}` : name,
    );
    if (/^value$/i.test(name)) {
      const startsItem = /- "?$/.test(text.slice(Math.max(0, assignment.index - 3), assignment.index));
      const given: Naming = startsItem ? namingFromNextLine(text, at) : announced;
      if (given !== "plain") naming = given;
    }
    announced = "plain";
    if (!announces && (naming === "plain" || naming === "harmless")) continue;
    if (assignment.index < readUntil && naming !== "secret" && naming !== "password") continue;
    const opensBlock = at >= parent.end && /[\r\n]/.test(text.charAt(at)) && assignment[0].includes(":");
    const indent = opensBlock ? indentOf(text, assignment.index) : undefined;
    if (indent !== undefined) {
      parent = { naming, end: indentedBlock(text, at, indent)?.end ?? 0 };
      findListItems(text, at, naming, spans);
    }
    const value = valueAfter(text, assignment);
    if (!value) continue;
    if (announces) announced = namingOf(value.secret);
    if (value.secret.length > 200) readUntil = value.end;
    if (naming === "plain" || naming === "harmless") continue;
    if ((value.loose || assignment[1]) && naming !== "maybe" && !/\d/.test(value.secret)) naming = "likely";
    // `NOPASSWD: ALL` is a sudo rule.
    if (!isSecretByName(naming, value.secret) || name === "NOPASSWD") continue;
    spans.push({ start: value.start, end: value.end, reason: "name", secret: value.secret });
    ASSIGNMENT.lastIndex = value.end;
  }
}
