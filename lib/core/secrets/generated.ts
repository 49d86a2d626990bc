/** What looks generated is secret until something shows it to be harmless. */
import { decodeText } from "@/lib/core/terraform/encoded";
import { isList, isMap, type Unmasked } from "@/lib/core/terraform/value";
import type { Guide } from "./guides";
import { hasPublicForm, publicByName } from "./public";
import { looksRandom, mayHoldRandom, SHORTEST_RANDOM } from "./randomness";

const MOST_ENCODINGS = 3;

/** Whether the whole text looks generated, as it is or under base64. */
export function isSuspect(text: string, encodings = 0): boolean {
  if (!mayHoldRandom(text)) return false;
  const bare = text.trim();
  const decoded = decodeText(bare)?.text;
  // A short random string can be the base64 of a few odd characters by chance.
  if (decoded !== undefined && decoded.length >= SHORTEST_RANDOM)
    return encodings < MOST_ENCODINGS && isSuspect(decoded, encodings + 1);
  return looksRandom(bare) && !hasPublicForm(bare) && !/^[ -~\s]+$/.test(decoded ?? "");
}

/** Turns the guess off, here and below. Unlike a team's rule, it says nothing of the same value elsewhere. */
export const NO_GUESS: Guide = { verdict: undefined, guess: "off", step: () => NO_GUESS };

/** The guides for a value, given the name that it stands under. */
export function underName(name: string, node: Unmasked, guides: readonly Guide[]): readonly Guide[] {
  const matters = (item: Unmasked): boolean => typeof item === "string" && mayHoldRandom(item);
  const reach = publicByName(name);
  if (!reach) return guides;
  const reached = matters(node) || (isList(node) && node.some(matters)) || (reach === "everything" && isMap(node));
  return reached ? [...guides, NO_GUESS] : guides;
}

const RESULTS = "result value hex b64 b64_url b64_std base64 output content data plaintext key url".split(" ");

/** Some resources have no id but what they made or were given, which its being their id does not make harmless. */
export function idIsResult(attributes: Unmasked): boolean {
  if (!isMap(attributes) || typeof attributes.id !== "string") return false;
  const { id } = attributes;
  const prefixed = typeof attributes.b64_url === "string" && attributes.b64_url.endsWith(id);
  return mayHoldRandom(id) && (prefixed || RESULTS.some((name) => attributes[name] === id));
}

const ID_BREAKS = [/[/:,|;=@#?&\s]/, /[^A-Za-z\d-]/, /[^A-Za-z\d]/];

/** What a resource vouches for wherever it stands: its id, and the parts of it. */
export function idsOf(attributes: Unmasked): string[] {
  if (!isMap(attributes) || typeof attributes.id !== "string") return [];
  const { id, hex } = attributes;
  // An id too short to be taken for a secret is readable, so its other spelling hides nothing.
  if (typeof hex === "string" && id.length < SHORTEST_RANDOM) {
    const spelled = Buffer.from(id, "base64url").toString("hex");
    if (hex.endsWith(spelled)) return [hex, spelled].filter((text) => isSuspect(text));
  }
  if (!mayHoldRandom(id) || idIsResult(attributes)) return [];
  return [...new Set([id, ...ID_BREAKS.flatMap((breaks) => id.split(breaks))])].filter((part) => isSuspect(part));
}
