/** Whether a value can be looked for everywhere. */
import { canSpread, isPlaceholder } from "@/lib/core/secrets/values";
import { canBeWord, SHORTEST_WORD } from "@/lib/core/secrets/words";
import { HIDDEN_TEXT } from "@/lib/core/terraform/value";

/** A sentence that never quotes the text. */
export function whyNotFollowed(text: string): string | undefined {
  if (text.includes(HIDDEN_TEXT) || text.includes("⟦")) return "A part of it is masked already.";
  if (text.trim().length < SHORTEST_WORD) return "It is too short to tell its copies from chance.";
  if (canSpread(text) || canBeWord(text)) return undefined;
  return isPlaceholder(text)
    ? "It is a switch, a public key or a reference such as an ARN, which other resources hold too."
    : "It is an everyday word or a name such as a region, host, version or id, which other resources hold too.";
}
