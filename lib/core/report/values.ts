/** Values and rows as lines. */

import { pathLabel } from "@/lib/core/diff/cursor";
import { parseMaskedJson } from "@/lib/core/diff/embedded";
import type { AttributeChange, Change, TextLine } from "@/lib/core/diff/model";
import { decodeDataUrl, decodeText } from "@/lib/core/terraform/encoded";
import {
  entriesOf,
  HIDDEN_TEXT,
  isBigNumber,
  isList,
  isMap,
  isPartial,
  isSecret,
  isUnknown,
  type Shown,
  secretReasons,
  UNKNOWN_TEXT,
} from "@/lib/core/terraform/value";
import { plural } from "@/lib/core/text/words";
import { type Line, line, type Tone } from "./lines";

const WIDTH = 100;
const CONTEXT_LINES = 2;
const CONTEXT_CHARACTERS = 60;

const ONLY: Record<NonNullable<AttributeChange["only"]>, string> = {
  whitespace: "only whitespace changes",
  "key-order": "only the order of keys changes",
  "line-endings": "only line endings change",
  formatting: "only formatting changes",
  order: "the same items in another order",
  "now-sensitive": "same value, now marked sensitive",
  "no-longer-sensitive": "same value, no longer marked sensitive",
};

function inline(value: Shown): string {
  if (isBigNumber(value)) return value.digits;
  if (isUnknown(value)) return UNKNOWN_TEXT;
  if (isSecret(value)) return HIDDEN_TEXT;
  if (isPartial(value)) return JSON.stringify(value.text);
  if (isList(value)) return `[${value.map(inline).join(", ")}]`;
  if (!isMap(value)) return JSON.stringify(value);
  const entries = entriesOf(value).map(([key, child]) => `${keyText(key)} = ${inline(child)}`);
  return entries.length > 0 ? `{ ${entries.join(", ")} }` : "{}";
}

function keyText(key: string): string {
  return pathLabel([key]) === key ? key : JSON.stringify(key);
}

/** A value on one line where it fits, otherwise on several. */
function layout(value: Shown): string[] {
  const indent = (texts: string[]): string[] => texts.map((text) => `  ${text}`);
  const decoded =
    typeof value === "string" && value.length > 60 ? (decodeText(value) ?? decodeDataUrl(value)) : undefined;
  const opened = isPartial(value) ? value : decoded;
  const text = opened ? opened.text : value;
  if (typeof text === "string") {
    const form = decoded && "header" in decoded ? decoded.header.slice(0, -1) : opened?.encoding;
    const encoding = form ? `${form} of ` : "";
    // The text is already masked, so what it parses to can be shown.
    const document = text.length > 60 ? (parseMaskedJson(text) as Shown | undefined) : undefined;
    if (document) return prefixed(`${encoding}JSON `, layout(document));
    if (!text.trimEnd().includes("\n")) return [encoding + inline(text)];
    return [`${encoding}<<EOT`, ...indent(text.replace(/\n$/, "").split("\n")), "EOT"];
  }
  const short = inline(value);
  if (short.length <= WIDTH - 30) return [short];
  if (isList(value)) return ["[", ...indent(value.flatMap(layout)), "]"];
  if (!isMap(value)) return [short];
  return [
    "{",
    ...indent(entriesOf(value).flatMap(([key, child]) => prefixed(`${keyText(key)} = `, layout(child)))),
    "}",
  ];
}

function prefixed(prefix: string, texts: string[], suffix = ""): string[] {
  return texts.map((text, index) => (index === 0 ? prefix + text + suffix : text));
}

export function valueLines(label: string, value: Shown, tone: Tone, sign?: string, comment = ""): Line[] {
  return prefixed(`${label} = `, layout(value), comment).map((text) => line(tone, 1, text, sign));
}

/** An object's attributes, without the null ones. */
export function attributeLines(attributes: Shown): Line[] {
  if (!isMap(attributes)) return valueLines("attributes", attributes, "plain");
  return entriesOf(attributes).flatMap(([key, value]) =>
    value === null ? [] : valueLines(keyText(key), value, "plain"),
  );
}

export function rowLines(row: AttributeChange, label: string = row.label || "(the whole value)"): Line[] {
  const { before, after, only, lines } = row;
  const secret = [after, before].find(isSecret);
  const comments = [
    row.forcesReplacement && "forces replacement",
    row.lineEndingsToo && "line endings change too",
    isSecret(after) && row.unknown && "partly known after apply",
    row.within?.includes("base64") && "decoded from base64",
    row.within?.includes("url") && "decoded from a data: URL",
    secret && !only && secretReasons[secret.reason],
  ].filter(Boolean);
  const comment = comments.length > 0 ? `  # ${comments.join("; ")}` : "";
  const head = (text: string): Line =>
    line(row.forcesReplacement ? "danger" : "change", 1, label + text + comment, "~");
  if (before === undefined) return valueLines(label, after ?? null, "add", "+", comment);
  if (after === undefined) return valueLines(label, before, "remove", "-", comment);
  // In a script or in YAML, whitespace can carry meaning.
  const json = only === "whitespace" && parseMaskedJson(isPartial(after) ? after.text : String(after));
  if (only && (json || !lines || (only !== "whitespace" && only !== "formatting"))) {
    const order = only === "order" ? `${inline(before)} → ${inline(after)}` : "";
    return [head(`: ${ONLY[only]}${order && order.length <= WIDTH ? `, ${order}` : ""}`)];
  }
  const [old, next] = [inline(before), inline(after)];
  if (old === next && (lines?.length ?? 0) <= 2)
    return [head(` = ${next.length > WIDTH ? HIDDEN_TEXT : next}, changed`)];
  if (!only && old.length + next.length <= WIDTH - 20 && (lines?.length ?? 0) <= 2)
    return [head(` = ${old} → ${next}`)];
  if (lines) return [head(only ? `: ${ONLY[only]}` : ":"), ...hunks(lines)];
  if (isUnknown(after)) return [head(` = ${summary(before)} → ${UNKNOWN_TEXT}`)];
  const side = (value: Shown, tone: Tone, sign: string): Line[] =>
    layout(value).map((text) => line(tone, 2, text, sign));
  return [head(":"), ...side(before, "remove", "-"), ...side(after, "add", "+")];
}

function summary(value: Shown): string {
  if (isList(value)) return `[${plural(value.length, "item")}]`;
  if (isMap(value)) return `{${plural(Object.keys(value).length, "key")}}`;
  const text = inline(value);
  return text.length > WIDTH ? `${text.slice(0, WIDTH - 30)}…` : text;
}

/** The changed lines, each run with a little of what surrounds it. */
function hunks(lines: TextLine[]): Line[] {
  const shown: Line[] = [];
  let hidden: Line[] = [];
  const flush = (): void => {
    shown.push(
      ...(hidden.length > 1 ? [line("note", 2, `… ${plural(hidden.length, "unchanged line")}`, " ")] : hidden),
    );
    hidden = [];
  };
  lines.forEach(({ op, spans }, index) => {
    const near = lines
      .slice(Math.max(0, index - CONTEXT_LINES), index + CONTEXT_LINES + 1)
      .some((other) => other.op !== "same");
    if (near) flush();
    const edited = spans.some(({ changed }) => changed);
    const clipped = spans.map((span) => (edited && !span.changed ? { text: clip(span.text) } : span));
    const sign = op === "same" ? " " : op === "add" ? "+" : "-";
    (near ? shown : hidden).push({ tone: op === "same" ? "plain" : op, depth: 2, sign, spans: clipped });
  });
  flush();
  return shown;
}

function clip(text: string): string {
  return text.length > CONTEXT_CHARACTERS * 3
    ? `${text.slice(0, CONTEXT_CHARACTERS)} … ${text.slice(-CONTEXT_CHARACTERS)}`
    : text;
}

/** A change's rows: what forces a replacement first, and what says little gathered into a line or two at the end. */
export function changeRows({ action, attributes }: Change): Line[] {
  const rebuilt = action === "create" || action === "replace" || action === "read";
  const pending = (row: AttributeChange): boolean => rebuilt && isUnknown(row.after) && !row.forcesReplacement;
  const rows = attributes.filter((row) => !row.noise && !pending(row));
  const gathered = (title: string, members: AttributeChange[]): Line[] =>
    wrap(
      `${title}: `,
      members.map(({ label }) => label),
    ).map((text) => line("note", 1, text, " "));
  return [
    ...[...rows.filter((row) => row.forcesReplacement), ...rows.filter((row) => !row.forcesReplacement)].flatMap(
      (row) => rowLines(row),
    ),
    ...gathered("known after apply", attributes.filter(pending)),
    ...gathered(
      action === "create" || action === "delete" ? "empty" : "null or empty before and after",
      attributes.filter((row) => row.noise),
    ),
  ];
}

/** A title and a comma-separated list, over as many lines as it takes. */
export function wrap(title: string, items: string[]): string[] {
  const texts: string[] = [];
  items.forEach((item, index) => {
    const piece = index < items.length - 1 ? `${item},` : item;
    const last = texts.at(-1);
    if (last !== undefined && last.length + piece.length < WIDTH) texts[texts.length - 1] = `${last} ${piece}`;
    else texts.push((last === undefined ? title : "  ") + piece);
  });
  return texts;
}
