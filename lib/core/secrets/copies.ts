/** Copies of known secrets in a text. The text is decoded, since one secret has too many encodings to list. */
import { decodeText } from "@/lib/core/terraform/encoded";
import type { Span } from "./spans";

export interface CopyFinder {
  /** False if there is nothing to find. */
  readonly searching: boolean;
  find(text: string): Span[];
  isHashOfSecret(text: string): boolean;
}

interface Escaping {
  hint: string;
  pattern: RegExp;
  decode(escaped: string): string;
}

const MAX_LAYERS = 3;
const CONTROLS: Record<string, string> = { n: "\n", r: "\r", t: "\t", b: "\b", f: "\f" };
const ENTITIES: Record<string, string> = { "&amp;": "&", "&lt;": "<", "&gt;": ">", "&quot;": '"', "&apos;": "'" };

function percentDecoded(escaped: string): string {
  return escaped === "+" ? " " : Buffer.from(escaped.replaceAll("%", ""), "hex").toString();
}

const PERCENT = /%[0-7][\da-f]|%[c-f][\da-f](?:%[89ab][\da-f]){1,3}/gi;
export const URL_ENCODING: Escaping = { hint: "%", pattern: PERCENT, decode: percentDecoded };
/** A mask's brackets are drawn out, so that the least remnant of a secret beside them is long enough to be sought. */
export const [MASK_OPENS, MASK_CLOSES] = ["⟦⟦⟦⟦", "⟧⟧⟧⟧"];
/** Why a part was masked depends on where it stood, so a secret that has masked parts is sought without the reasons. */
const REASONS: Escaping = {
  hint: "⟦",
  pattern: /⟦[a-z]+\.|(?<!⟧)⟧(?!⟧)/g,
  decode: (bracket) => (bracket === "⟧" ? MASK_CLOSES : MASK_OPENS),
};

export function withoutReasons(text: string): string {
  return text.replace(REASONS.pattern, REASONS.decode);
}

/** One character, as Python, Go, C and the shell escape its bytes: in hex or octal, and in UTF-8 or Latin-1. */
const BYTE_ESCAPES =
  /\\x[c-fC-F][\da-fA-F](?:\\x[89abAB][\da-fA-F]){1,3}|\\x[\da-fA-F]{2}|\\3[0-7]{2}(?:\\2[0-7]{2}){1,3}|\\[0-3][0-7]{2}/;

function backslashDecoded(escaped: string): string {
  if (escaped.length === 2) return CONTROLS[escaped.slice(1)] ?? escaped.slice(1);
  const codes = escaped
    .split("\\")
    .slice(1)
    .map((code) => (/^\d/.test(code) ? Number.parseInt(code, 8) : Number.parseInt(code.slice(1), 16)));
  return codes.length > 1 ? Buffer.from(codes).toString() : String.fromCharCode(...codes);
}

const ESCAPINGS: Escaping[] = [
  REASONS,
  {
    hint: "\\",
    pattern: new RegExp(`${BYTE_ESCAPES.source}|${/\\(?:u[\da-fA-F]{4}|.)/.source}`, "g"),
    decode: backslashDecoded,
  },
  URL_ENCODING,
  { hint: "+", pattern: new RegExp(`\\+|${PERCENT.source}`, "gi"), decode: percentDecoded },
  {
    hint: "&",
    pattern: /&(?:amp|lt|gt|quot|apos|#\d{2,5}|#x[\da-fA-F]{2,4});/g,
    decode: (escaped) => ENTITIES[escaped] ?? String.fromCharCode(Number(`0${escaped.slice(2, -1)}`)),
  },
  { hint: "''", pattern: /'\\?''?/g, decode: () => "'" },
  // Compose files and templates double a dollar sign.
  { hint: "$$", pattern: /\$\$/g, decode: () => "$" },
  // A secret of several lines, indented into YAML.
  { hint: "\n ", pattern: /\r?\n +/g, decode: () => "\n" },
];

const ANY_ESCAPING = new RegExp(ESCAPINGS.map(({ hint }) => hint.replace(/[\\+$]/g, "\\$&")).join("|"));

// `x{n}x*` rather than `x{n,}`, which overflows the regular expression stack on a run of megabytes.
const BASE64_RUNS = /(?:[\w+/-]{60}[\w+/-]*\r?\n *(?=[\w+/=-]{11,200}(?:\r?\n|$))){0,10000}[\w+/-]{11}[\w+/-]*={0,2}/g;
/** Base64 whose second and fourth bytes are zero: UTF-16, as PowerShell takes its commands. */
const WIDE_BASE64 = /^.[AQgw][A-D].A[A-P]/;
const ESCAPED_BASE64 = /%(?:2B|2F|3D)/i;
const HEX_RUNS = /[\da-fA-F]{16}[\da-fA-F]*/g;

/** As `matchAll`, which copies its pattern for each text. */
function matchesOf(pattern: RegExp, text: string): RegExpExecArray[] {
  const matches: RegExpExecArray[] = [];
  pattern.lastIndex = 0;
  for (let match = pattern.exec(text); match; match = pattern.exec(text)) matches.push(match);
  return matches;
}

/** Moves spans found in the unescaped text back to the places they have in `text`. */
export function mapBack(text: string, escaping: Escaping, spans: Span[]): Span[] {
  const wanted = [...new Set(spans.flatMap(({ start, end }) => [start, end]))].sort((a, b) => b - a);
  const places = new Map<number, number>();
  let shift = 0;
  for (const { index, 0: escaped } of text.matchAll(escaping.pattern)) {
    for (let next = wanted.at(-1); next !== undefined && next + shift <= index; next = wanted.at(-1)) {
      places.set(next, next + shift);
      wanted.pop();
    }
    shift += escaped.length - escaping.decode(escaped).length;
  }
  const place = (at: number): number => places.get(at) ?? at + shift;
  return spans.map((span) => ({ ...span, start: place(span.start), end: place(span.end) }));
}

/** What `find` finds in the text, as it is and with its escapes undone. */
export function findEscaped(text: string, find: (plain: string) => Span[], layers = MAX_LAYERS): Span[] {
  let spans = find(text);
  if (layers === 0 || !ANY_ESCAPING.test(text)) return spans;
  for (const escaping of ESCAPINGS) {
    if (!text.includes(escaping.hint)) continue;
    const plain = text.replace(escaping.pattern, escaping.decode);
    // Only backslashes and percent signs are commonly escaped again.
    const again = escaping.hint === "\\" || escaping.hint === "%" ? layers - 1 : 0;
    const deeper = escaping === REASONS ? layers : again;
    const inner = plain === text ? [] : findEscaped(plain, find, deeper);
    if (inner.length > 0) spans = spans.concat(mapBack(text, escaping, inner));
  }
  return spans.length > 1 ? withoutIdleBackslashes(text, spans) : spans;
}

/** A backslash before what needs no escape is no part of a copy that is whole without it. */
function withoutIdleBackslashes(text: string, spans: Span[]): Span[] {
  const places = new Set(spans.map(({ start, end }) => `${start} ${end}`));
  return spans.filter(
    ({ start, end }) => !(/^\\[\w./+~-]/.test(text.slice(start, start + 2)) && places.has(`${start + 1} ${end}`)),
  );
}

/** The encoded part of a run can start at any character, so each alignment is tried. */
function hidesSecret(run: string, encoding: "base64" | "hex", index: CopyFinder): boolean {
  for (let offset = 0; offset < (encoding === "hex" ? 2 : 4); offset++) {
    if (index.find(Buffer.from(run.slice(offset), encoding).toString()).length > 0) return true;
  }
  return false;
}

/** Judges the text inside a base64 run by every rule, not only as a copy. */
type Judge = (decoded: string) => boolean;

type Verdict = Span["reason"] | undefined;

function judgeBase64(run: string, index: CopyFinder, holdsSecret: Judge): Verdict {
  if (!/[A-Z]/.test(run)) return undefined;
  const decoded = decodeText(run.replaceAll(" ", ""));
  // Compressed data that cannot be examined could hold anything.
  if (!decoded && run.startsWith("H4sI")) return "shape";
  if (decoded ? holdsSecret(decoded.text) : index.searching && hidesSecret(run, "base64", index)) return "copy";
  if (WIDE_BASE64.test(run) && holdsSecret(Buffer.from(run, "base64").toString("utf16le"))) return "copy";
  return index.isHashOfSecret(run) ? "digest" : undefined;
}

function judgeHex(run: string, index: CopyFinder): Verdict {
  if (hidesSecret(run, "hex", index)) return "copy";
  return index.isHashOfSecret(run) ? "digest" : undefined;
}

function findEncoded(text: string, index: CopyFinder, holdsSecret: Judge): Span[] {
  const spans: Span[] = [];
  const search = (runs: RegExp, judge: (run: string) => Verdict): void => {
    for (const { index: start, 0: run } of matchesOf(runs, text)) {
      const end = start + run.length;
      // The digits of an escape such as `%20` look like the start of the run after it.
      const afterEscape = text[start - 1] === "%" && /^[\da-f]{2}/i.test(run) ? judge(run.slice(2)) : undefined;
      const reason = afterEscape ?? judge(run);
      if (reason) spans.push({ start: afterEscape ? start + 2 : start, end, reason });
    }
  };
  if (/[A-Z]/.test(text)) search(BASE64_RUNS, (run) => judgeBase64(run, index, holdsSecret));
  if (index.searching && text.length >= 16) search(HEX_RUNS, (run) => judgeHex(run, index));
  return spans;
}

export function findCopies(text: string, index: CopyFinder, holdsSecret: Judge): Span[] {
  const escaped = index.searching ? findEscaped(text, (plain) => index.find(plain)) : [];
  const encoded = findEncoded(text, index, holdsSecret);
  if (!ESCAPED_BASE64.test(text)) return escaped.concat(encoded);
  // Base64 inside a URL is broken up by its own escapes, so gzip data that breaks off at one can yet be examined.
  return escaped.concat(
    encoded.filter(({ end, reason }) => reason !== "shape" || !ESCAPED_BASE64.test(text.slice(end, end + 3))),
    mapBack(text, URL_ENCODING, findEncoded(text.replace(PERCENT, percentDecoded), index, holdsSecret)),
  );
}
