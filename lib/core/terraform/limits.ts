/** The bounds on input. `docs/reference/diffs.md` states them. */
export const MAX_FILE_BYTES = 400 * 1024 * 1024;
export const MAX_DEPTH = 256;
/** For JSON inside a string, which adds its depth to the document's. */
export const MAX_EMBEDDED_DEPTH = 100;
/** A value takes far more memory than `0,` takes text, so their number is bounded too: by this, and by the text's length. */
export const FREE_VALUES = 1_000_000;
export const CHARACTERS_PER_VALUE = 8;
export const MAX_DECODED_BYTES = 16 * 1024 * 1024;
export const MAX_KEY_ITERATIONS = 5_000_000;
