/**
 * Finds secrets in a tool's messages, given the secrets themselves. Unlike the search by keyed hashes, it also finds
 * a piece of one, in either case, and broken over lines.
 */
import { findEscaped } from "./copies";
import type { Span } from "./spans";
import { MIN_SPREAD_LENGTH } from "./values";
import { canBeWord } from "./words";

/** A piece of a document must be longer, since ordinary words are in it too. Its own secrets are sought apart. */
const PIECE = { token: MIN_SPREAD_LENGTH, document: 24 };
const LONGEST_PHRASE = 128;
const LONGEST_ENCODED = 8192;
const LONGEST_LISTED = 256;
const SHORTEST_VALUE = 3;
/** White space, and the box that Terraform draws. */
const FILLER = /[\s│]/;
const FILLERS = /[\s│]+/g;
const WORD_CHARACTER = /[\p{L}\p{N}]/u;

/** Keeps each character at its place. */
function folded(text: string): string {
  return text.replaceAll("İ", "i").toLowerCase();
}

function squeezed(text: string): string {
  return folded(text.replace(FILLERS, ""));
}

/** Base64 differs with where in a longer text the secret starts. The characters shared with its neighbours are left off. */
function encodingsOf(secret: string): string[] {
  if (secret.length > LONGEST_ENCODED) return [];
  const bytes = Buffer.from(secret);
  const base64 = [0, 1, 2].map((lead) =>
    Buffer.concat([Buffer.alloc(lead), bytes])
      .toString("base64")
      .slice(Math.ceil((lead * 4) / 3), Math.floor(((lead + bytes.length) * 4) / 3)),
  );
  const forUrls = base64.map((text) => text.replaceAll("+", "-").replaceAll("/", "_"));
  return [...new Set([...base64, ...forUrls, bytes.toString("hex")])];
}

/** As Go, Python and Node print an array of bytes, and as fingerprints are written. */
function byteListsOf(secret: string): string[] {
  if (secret.length < SHORTEST_VALUE || secret.length > LONGEST_LISTED) return [];
  const bytes = [...Buffer.from(secret)];
  const hex = bytes.map((byte) => byte.toString(16).padStart(2, "0"));
  return [bytes.join(""), bytes.join(), hex.join(":"), hex.join("-"), `0x${hex.join(",0x")}`];
}

export interface Sought {
  /** Any piece of these gives a part of a secret away. */
  secrets: Iterable<string>;
  /** These are too short or plain for that, and are sought whole. */
  values: Iterable<string>;
}

/** Those of the pieces and values that the texts hold. The texts are small, and the secrets may be many. */
function needlesIn(texts: string[], { secrets, values }: Sought): { pieces: Set<string>; whole: Set<string> } {
  const grams = new Set<string>();
  const forms = new Set<string>();
  const collect = (plain: string): Span[] => {
    forms.add(squeezed(plain));
    return [];
  };
  for (const text of texts) findEscaped(text, collect);
  for (const form of forms)
    for (let at = 0; at < form.length; at++)
      for (const length of [SHORTEST_VALUE, PIECE.token]) grams.add(form.slice(at, at + length));
  const [pieces, whole] = [new Set<string>(), new Set<string>()];
  const takeWhole = (value: string): void => {
    const text = squeezed(value);
    const start = text.slice(0, text.length < PIECE.token ? SHORTEST_VALUE : PIECE.token);
    if (text.length >= SHORTEST_VALUE && grams.has(start)) whole.add(text);
  };
  const takePieces = (secret: string, length: number): void => {
    const text = squeezed(secret);
    if (text.length < length) takeWhole(secret);
    for (let at = 0; at + length <= text.length; at++)
      if (grams.has(text.slice(at, at + PIECE.token))) pieces.add(text.slice(at, at + length));
  };
  for (const secret of secrets) {
    const isDocument = secret.length > LONGEST_PHRASE ? /\s/.test(secret) : /^[[{]"|:\/\//.test(secret);
    const length = isDocument ? PIECE.document : PIECE.token;
    for (const form of [secret, ...encodingsOf(secret)]) takePieces(form, length);
    for (const list of byteListsOf(secret)) takePieces(list, PIECE.document);
  }
  for (const value of values) for (const form of [value, ...encodingsOf(value), ...byteListsOf(value)]) takeWhole(form);
  return { pieces, whole };
}

/** A secret that has `password` in it does not make that word one. */
function isEverydayWord(text: string): boolean {
  const word = /^\W?([a-z]{5,})\W?$/i.exec(text)?.[1];
  return word !== undefined && !canBeWord(word);
}

/** Gives a search for each of `texts`. */
export function fragmentFinder(texts: string[], sought: Sought): (text: string) => Span[] {
  const { pieces, whole } = needlesIn(texts, sought);

  function find(plain: string): Span[] {
    const text = squeezed(plain);
    const places: number[] = [];
    for (let at = 0; at < plain.length; at++) if (!FILLER.test(plain.charAt(at))) places.push(at);
    const spanOf = (from: number, to: number): Span => ({
      start: places[from] ?? 0,
      end: (places[to - 1] ?? 0) + 1,
      reason: "copy",
    });
    const runs: [from: number, to: number][] = [];
    for (let at = 0; at < text.length && pieces.size > 0; at++) {
      const length = [PIECE.document, PIECE.token].find((size) => pieces.has(text.slice(at, at + size)));
      if (!length) continue;
      const [last, to] = [runs.at(-1), Math.min(at + length, text.length)];
      if (last && at <= last[1]) last[1] = Math.max(last[1], to);
      else runs.push([at, to]);
    }
    const spans = runs
      .map((run) => spanOf(...run))
      .filter(({ start, end }) => !isEverydayWord(plain.slice(start, end)));
    for (const value of whole) {
      // A short word or number is inside many others by chance.
      const alone = value.length < 5 || /^(?:[a-z]{5,7}|\d{5,7})$/.test(value);
      for (let at = text.indexOf(value); at >= 0; at = text.indexOf(value, at + 1)) {
        const span = spanOf(at, at + value.length);
        if (!alone || !WORD_CHARACTER.test(plain.charAt(span.start - 1) + plain.charAt(span.end))) spans.push(span);
      }
    }
    return spans;
  }

  return (text) => findEscaped(text, find);
}
