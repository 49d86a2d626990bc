/** The parts of a text that give themselves away, with nothing known from elsewhere. Both passes ask the same. */
import { findAssignments, NAME_HINT } from "./assignments";
import { mapBack, URL_ENCODING } from "./copies";
import { findGeneratedWords } from "./generated-words";
import { mayHoldRandom, SHORTEST_RANDOM } from "./randomness";
import { findShapes } from "./shapes";
import { mergeSpans, type Span } from "./spans";

/** Spares ARNs and ids the search for assignments. */
const MAY_ASSIGN = /[=> \t"'{\n]|pass(?:word|wd):/i;
/** An escaped sign or break, as a file has in a `data:` URL and a URL in another's query. */
const ESCAPED_TEXT = /%(?:3[ADE]|2[025BF]|0A)/i;
const MOST_ESCAPINGS = 2;

function isEscaped(text: string): boolean {
  return text.includes("%") && ESCAPED_TEXT.test(text);
}

function inUnescaped(text: string, find: (plain: string) => Span[]): Span[] {
  // The body of a `data:` URL starts a line.
  const lined = text.replace(/(\bdata:[\w/;=+.-]{0,80}),/g, "$1\n");
  const plain = lined.replace(URL_ENCODING.pattern, URL_ENCODING.decode);
  const spans = find(plain).map((span) => ({ ...span, secret: span.secret ?? plain.slice(span.start, span.end) }));
  return spans.length > 0 ? mapBack(text, URL_ENCODING, spans) : spans;
}

/** By shape and by name. */
export function findSecretParts(text: string, escapings = 0): Span[] {
  const spans: Span[] = [];
  findShapes(text, spans);
  if (MAY_ASSIGN.test(text) && NAME_HINT.test(text)) findAssignments(text, spans);
  if (escapings >= MOST_ESCAPINGS || !isEscaped(text)) return spans;
  return spans.concat(inUnescaped(text, (plain) => findSecretParts(plain, escapings + 1)));
}

/** What a mask left of a word would be judged differently from the whole, so such a word is passed over. */
function withoutMaskedWords(text: string): string {
  if (!text.includes("⟦")) return text;
  return text.replace(/[^\s"']+/g, (run) => (/⟦[a-z]+\.[\w-]{16}⟧/.test(run) ? "_".repeat(run.length) : run));
}

export function findGeneratedParts(stored: string): Span[] {
  if (!mayHoldRandom(stored)) return [];
  const text = withoutMaskedWords(stored);
  const find = (plain: string): Span[] => findGeneratedWords(plain).map((word) => ({ ...word, reason: "generated" }));
  const guesses = isEscaped(text) ? inUnescaped(text, find) : find(text);
  if (guesses.length === 0) return guesses;
  // A rule that knows where the secret starts and ends is more exact than a guess at the word around it.
  const known = new Uint8Array(text.length);
  for (const { start, end } of mergeSpans(text, findSecretParts(text))) known.fill(1, start, end);
  return guesses.filter(({ start, end }) => {
    const covered = known.subarray(start, end).reduce((sum, bit) => sum + bit, 0);
    return covered < SHORTEST_RANDOM || end - start - covered >= SHORTEST_RANDOM;
  });
}
