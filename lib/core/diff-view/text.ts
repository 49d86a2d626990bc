/** Values and paths as people read them. */
import {
  HIDDEN_TEXT,
  isBigNumber,
  isList,
  isMap,
  isPartial,
  isSecret,
  isUnknown,
  type Path,
  type Shown,
  UNKNOWN_TEXT,
} from "@/lib/core/terraform/value";

const IDENTIFIER = /^[A-Za-z_][\w-]*$/;

/** Characters that show as nothing, or reorder their neighbours, so that two values could look alike. */
const INVISIBLE = /(?![\t\n ])[\p{Cc}\p{Cf}\p{Z}]/gu;

export function revealInvisible(text: string): string {
  return text.replace(INVISIBLE, (character) =>
    character === "\r" ? "\\r" : `\\u${character.codePointAt(0)?.toString(16).padStart(4, "0")}`,
  );
}

export function quote(text: string): string {
  return revealInvisible(JSON.stringify(text));
}

export function keyText(key: string): string {
  return IDENTIFIER.test(key) ? key : quote(key);
}

export function pathText(path: Path): string {
  return path
    .map((step, position) => {
      if (typeof step === "number") return `[${step}]`;
      if (!IDENTIFIER.test(step)) return `[${quote(step)}]`;
      return position === 0 ? step : `.${step}`;
    })
    .join("");
}

export function startsWithPath(path: Path, prefix: Path): boolean {
  return prefix.length <= path.length && prefix.every((step, position) => String(step) === String(path[position]));
}

/** The one-line form of a value without children. A list or map is summarised. */
export function leafText(value: Shown): string {
  if (typeof value === "string") return quote(value);
  if (isBigNumber(value)) return value.digits;
  if (isUnknown(value)) return UNKNOWN_TEXT;
  if (isSecret(value)) return HIDDEN_TEXT;
  if (isPartial(value)) return quote(value.text);
  if (isList(value)) return value.length === 0 ? "[]" : "[…]";
  if (isMap(value)) return Object.keys(value).length === 0 ? "{}" : "{…}";
  return String(value);
}

const JSON_TOKEN = /"[^"\\]*(?:\\.[^"\\]*)*"|\{\s*\}|\[\s*\]|[{}[\],:]|[^\s"{}[\],:]+/g;
const MAX_PRETTY_LENGTH = 500_000;
const MAX_INDENT = 40;

/** Indents a JSON object or list. It rewrites only the space between tokens, so numbers keep their digits. */
export function prettyJson(text: string): string | undefined {
  if (text.length > MAX_PRETTY_LENGTH || !/^\s*(\{\s*"|\[\s*[^\s\]])/.test(text)) return undefined;
  try {
    JSON.parse(text);
  } catch {
    return undefined;
  }
  let depth = 0;
  const newline = (step: number): string => {
    depth += step;
    return `\n${"  ".repeat(Math.min(depth, MAX_INDENT))}`;
  };
  return (text.match(JSON_TOKEN) ?? [])
    .map((token) => {
      if (token === "{" || token === "[") return token + newline(1);
      if (token === "}" || token === "]") return newline(-1) + token;
      if (token === ",") return token + newline(0);
      if (token === ":") return ": ";
      return token.startsWith('"') ? token : token.replace(/\s/g, "");
    })
    .join("");
}

const LONGEST_LINE = 400;
const LONGEST_INLINE_LIST = 72;

/** The value on one line, if it is a short scalar or a short list of plain ones. */
export function oneLine(value: Shown): string | undefined {
  if (isMap(value)) return Object.keys(value).length === 0 ? "{}" : undefined;
  if (isList(value)) {
    const isShort = (item: Shown): boolean => typeof item !== "object" && oneLine(item) !== undefined;
    const text = value.length <= 12 && value.every(isShort) ? `[${value.map(leafText).join(", ")}]` : undefined;
    return text && text.length <= LONGEST_INLINE_LIST ? text : undefined;
  }
  const text = isPartial(value) ? value.text : value;
  const isBulky = typeof text === "string" && (text.length > LONGEST_LINE || isMultiline(text) || prettyJson(text));
  return isBulky ? undefined : leafText(value);
}

export function isMultiline(text: string): boolean {
  return text.trimEnd().includes("\n");
}

/** A row's label, cut before each name that is not inside brackets or quotes. */
export function labelSteps(label: string): string[] {
  return label.match(/\.?(?:"(?:[^"\\]|\\.)*"|\[(?:"(?:[^"\\]|\\.)*"|[^\]"])*\]|[^.])+|\./g) ?? [];
}
