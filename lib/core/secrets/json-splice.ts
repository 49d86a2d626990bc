/** Writes the masked parts of a JSON document back into its text, keeping the rest byte for byte. */
import { closingQuote } from "@/lib/core/terraform/exact-json";
import { childOf, isList, isMap, isPartial, isSecret, secretToken, type Unmasked } from "@/lib/core/terraform/value";

const SEPARATORS = /[\s,:]*/y;
const BARE_VALUE = /[^\s,\]}]+/y;

function replacementFor(masked: Unmasked | undefined): string | undefined {
  if (isSecret(masked)) return secretToken(masked.reason, masked.digest);
  // A token cannot sit inside base64, so an encoded string is masked whole.
  if (isPartial(masked)) return masked.encoding ? secretToken("copy", masked.digest) : masked.text;
  return undefined;
}

/** `text` must be valid JSON, and `masked` its parsed value after masking. */
export function spliceMasked(text: string, masked: Unmasked, standIn: (key: string) => string): string {
  let result = "";
  let copied = 0;
  let at = 0;
  const skip = (pattern: RegExp): void => {
    pattern.lastIndex = at;
    if (pattern.test(text)) at = pattern.lastIndex;
  };
  const replace = (start: number, replacement: string): void => {
    result += text.slice(copied, start) + JSON.stringify(replacement);
    copied = at;
  };
  const readKey = (node: Unmasked | undefined): Unmasked | undefined => {
    const start = at;
    at = closingQuote(text, at) + 1;
    if (!isMap(node)) return undefined;
    const key: string = JSON.parse(text.slice(start, at));
    const kept = childOf(node, key);
    const renamed = kept === undefined ? childOf(node, standIn(key)) : undefined;
    if (renamed === undefined) return kept;
    replace(start, standIn(key));
    return renamed;
  };
  const readValue = (node: Unmasked | undefined): void => {
    skip(SEPARATORS);
    const start = at;
    const opener = text[at];
    if (opener === "{" || opener === "[") {
      at++;
      skip(SEPARATORS);
      for (let index = 0; text[at] !== "}" && text[at] !== "]"; index++) {
        readValue(opener === "{" ? readKey(node) : isList(node) ? node[index] : undefined);
        skip(SEPARATORS);
      }
      at++;
    } else if (opener === '"') at = closingQuote(text, at) + 1;
    else skip(BARE_VALUE);
    const replacement = replacementFor(node);
    if (replacement !== undefined) replace(start, replacement);
  };
  readValue(masked);
  return result + text.slice(copied);
}
