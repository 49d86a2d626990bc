/** What people write, and what they point at. */
import type { Masker } from "./masker";
import { Masking } from "./masking";
import { type Lessons, type MaskingContext, NO_KNOWLEDGE } from "./model";
import { MIN_SPREAD_LENGTH } from "./values";
import { SHORTEST_WORD } from "./words";

declare const proof: unique symbol;

/** Only `maskTyped` gives it, and the columns for what people write take nothing else. */
export type TypedText = string & { readonly [proof]: true };

export const NO_TEXT = "" as TypedText;

/** The same JSON value, with its free text masked. */
export type Typed<T> = T extends string
  ? string extends T
    ? TypedText
    : T
  : T extends object
    ? { [Field in keyof T]: Typed<T[Field]> }
    : T;

/** Fields that Statehouse looks things up by, or that it filled in itself. */
const VERBATIM = /^(id|\w+Id|app|event|action|replacedAt)$/;

/** A secret in an address or a path gets the stand-in that it has in a diff, so that a thread stays at its row. */
function maskField(masker: Masker, value: unknown, field: string, kept: string[]): unknown {
  if (VERBATIM.test(field)) return value;
  if (Array.isArray(value))
    return value.map((item) => maskField(masker, item, field === "path" ? "step" : field, kept));
  if (typeof value === "object" && value !== null)
    return Object.fromEntries(Object.entries(value).map(([name, item]) => [name, maskField(masker, item, name, kept)]));
  if (typeof value !== "string") return value;
  const isAddress = field === "address" || field === "previousAddress" || field === "label";
  const text = masker.typed(isAddress ? masker.address(value) : field === "step" ? masker.key(value) : value);
  kept.push(text);
  return text;
}

/** Masks the strings in a JSON value. Typed text teaches nothing, or a comment could make any word a secret. */
export function maskTyped<T>(texts: T, context: MaskingContext): { texts: Typed<T>; lessons: Lessons } {
  const masking = new Masking(context);
  const kept: string[] = [];
  const masked = maskField(masking.masker, texts, "", kept) as Typed<T>;
  return { texts: masked, lessons: masking.lessons([], kept) };
}

/**
 * For a value that an admin says is secret, however plain it looks. One of a few characters cannot be followed. The
 * facts that are known already come too.
 */
export function declareSecret(text: string, context: MaskingContext): Lessons {
  const masking = new Masking({ ...context, knowledge: NO_KNOWLEDGE });
  const { learner } = masking;
  learner.learn(text);
  if (text.length >= SHORTEST_WORD) learner.found[text.length < MIN_SPREAD_LENGTH ? "word" : "secret"].add(text);
  return { paths: [], facts: masking.newFacts(context.knowledge.facts), grams: new Int32Array() };
}
