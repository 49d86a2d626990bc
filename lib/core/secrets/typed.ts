/** What people write, and what they point at. */
import { Masking } from "./masking";
import type { Lessons, MaskingContext } from "./model";
import { MIN_SPREAD_LENGTH } from "./values";
import { SHORTEST_WORD } from "./words";

/** Typed text teaches nothing, or a comment could make any word a secret. */
export function maskTyped(texts: readonly string[], context: MaskingContext): { texts: string[]; lessons: Lessons } {
  const masking = new Masking(context);
  const masked = texts.map((text) => masking.masker.typed(text));
  return { texts: masked, lessons: masking.lessons([], masked) };
}

/** For a value that an admin says is secret, however plain it looks. One of a few characters cannot be followed. */
export function declareSecret(text: string, context: MaskingContext): Lessons {
  const masking = new Masking(context);
  const { learner } = masking;
  learner.learn(text);
  if (text.length >= SHORTEST_WORD) learner.found[text.length < MIN_SPREAD_LENGTH ? "word" : "secret"].add(text);
  return masking.lessons([], []);
}
