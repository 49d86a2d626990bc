/**
 * What stored text may still show of a secret, where guessed words cover some of it. Such a word can take in what the
 * secret is glued to, so the secret alone cannot tell. Its parts are put to the edges of the words that were guessed.
 * Only a part that meets one becomes a fact: hashes of all its parts would spell the secret, piece by piece.
 */
import { groupBy } from "@/lib/core/lists/group-by";
import { MASK_CLOSES, MASK_OPENS } from "./copies";
import { EDGE_LENGTH, endEdge, startEdge } from "./edges";
import type { FactTable } from "./fact-table";
import type { Hasher } from "./model";

const BREAK = /[\s"'`\\=&?#,;:@<>()[\]{}|/.]/.source;
/** A guessed word ends before a break, or after base64's padding. */
const WORD_ENDS = new RegExp(`(?=${BREAK})|(?<==)|$`, "g");
/** It starts after a break, or at a character that is written with a backslash. */
const WORD_STARTS = new RegExp(`^|(?<=${BREAK})(?![ =])|(?=[<>&]|[^ -~⟦⟧])`, "g");
/** An edge that more words share, such as a vendor's prefix, stands for any mask. */
const MOST_WORDS_OF_AN_EDGE = 32;
/** These bound the work for a long document, in which chance meetings are many. */
const [MOST_WORDS_TO_VARY, MOST_ENDS_OF_A_REMNANT] = [4, 8];

const ANY_WORD = "";

/** A place in a text, and the digest of a word that may start or end there. */
interface Meeting {
  at: number;
  word: string;
}

interface InnerWord {
  start: number;
  end: number;
  word: string;
}

/** A text, with the guessed words that it holds whole and those that may reach into it from outside. */
interface Survey {
  text: string;
  inner: InnerWord[];
  starts: Meeting[];
  ends: Meeting[];
}

function placesOf(pattern: RegExp, text: string): number[] {
  return Array.from(text.matchAll(pattern), ({ index }) => index);
}

/** Whether a word inside the secret was guessed at depends on the text around it, most of all near its ends. */
function withInnerWordsMasked({ text, inner }: Survey): string[] {
  const varied = inner.toSpliced(MOST_WORDS_TO_VARY / 2, Math.max(0, inner.length - MOST_WORDS_TO_VARY));
  const variants = [{ form: text, untouched: text.length }];
  for (const { start, end, word } of varied.reverse()) {
    for (const { form } of variants.filter(({ untouched }) => end <= untouched))
      variants.push({
        form: form.slice(0, start) + MASK_OPENS + word + MASK_CLOSES + form.slice(end),
        untouched: start,
      });
  }
  return variants.slice(1).map(({ form }) => form);
}

/** Each stretch that words from outside may have left, with the near half of their masks. */
function stretchesLeft({ text, starts, ends }: Survey): string[] {
  const tails = starts.map(({ at, word }) => ({ at, mask: MASK_OPENS + word }));
  return [
    ...tails.map(({ at, mask }) => text.slice(0, at) + mask),
    ...ends.flatMap(({ at: from, word }) =>
      [...tails.filter(({ at }) => at > from).slice(-MOST_ENDS_OF_A_REMNANT), { at: text.length, mask: "" }].map(
        ({ at, mask }) => word + MASK_CLOSES + text.slice(from, at) + mask,
      ),
    ),
  ];
}

export class Remnants {
  /** All that was put to the guessed words, met or not. */
  readonly edges = new Set<string>();

  constructor(
    private readonly guesses: FactTable,
    private readonly hasher: Hasher,
  ) {}

  /** `form` is the secret, or an earlier form of it. Each result is spelled as `withoutReasons` spells stored text. */
  of(form: string): string[] {
    const survey = this.survey(form);
    const variants = withInnerWordsMasked(survey);
    return [...variants, ...[survey, ...variants.map((variant) => this.survey(variant))].flatMap(stretchesLeft)];
  }

  private survey(text: string): Survey {
    const [startPlaces, endPlaces] = [placesOf(WORD_STARTS, text), placesOf(WORD_ENDS, text)];
    const isInside = (at: number): boolean => at > 0 && at < text.length;
    if (!startPlaces.some(isInside) && !endPlaces.some(isInside)) return { text, inner: [], starts: [], ends: [] };
    const starts = startPlaces.flatMap((at) =>
      this.meetings(at, text.length - at < EDGE_LENGTH ? undefined : startEdge(text, at, this.hasher)),
    );
    const ends = endPlaces.flatMap((at) =>
      this.meetings(at, at < EDGE_LENGTH ? undefined : endEdge(text, at, this.hasher)),
    );
    const inner = this.innerWords(text, starts, ends);
    const held = new Set(inner.map(({ word }) => word));
    const reachesOut = ({ at, word }: Meeting): boolean => isInside(at) && !held.has(word);
    return { text, inner, starts: starts.filter(reachesOut), ends: ends.filter(reachesOut) };
  }

  /** With too little of the secret for an edge, any word will do: what is left is nearly all of it. */
  private meetings(at: number, edge: string | undefined): Meeting[] {
    if (edge !== undefined) this.edges.add(edge);
    const words = edge === undefined ? [ANY_WORD] : this.guesses.guessesWith(edge);
    return (words.length > MOST_WORDS_OF_AN_EDGE ? [ANY_WORD] : words).map((word) => ({ at, word }));
  }

  private innerWords(text: string, starts: Meeting[], ends: Meeting[]): InnerWord[] {
    const endsOf = groupBy(ends, ({ word }) => word);
    return starts.flatMap(({ at: start, word }) => {
      const spellsWord = ({ at: end }: Meeting): boolean => {
        const digest = this.hasher.text(text.slice(start, end));
        return digest === word || this.guesses.guessesWith(digest).includes(word);
      };
      const end = word === ANY_WORD ? undefined : endsOf.get(word)?.find((one) => one.at > start && spellsWord(one));
      return end ? [{ start, end: end.at, word }] : [];
    });
  }
}
