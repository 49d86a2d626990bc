/** Masks what a tool says. Unlike a person it quotes values and source, so more is hidden than in typed text. */
import { digestOf } from "@/lib/core/secrets/digest";
import type { Masker } from "@/lib/core/secrets/masker";
import type { Hasher } from "@/lib/core/secrets/model";
import { isPlaceholder, MIN_SPREAD_LENGTH } from "@/lib/core/secrets/values";
import type { Plan } from "@/lib/core/terraform/model";
import { HIDDEN_TEXT, type Unmasked } from "@/lib/core/terraform/value";

const LONGEST_READ = 16_000;
/** Twice what is kept of a message. */
const LONGEST_SEARCHED = 2000;
const DEEPEST = 12;
const MOST_REMEMBERED = 200_000;
const SHORTEST_VALUE = 3;
/** From the widest to the narrowest: what stands in quotes, between spaces, and between signs. */
const VALUES = [
  /(?<=")[^"\n]+(?=")/g,
  /(?<=')[^'\n]+(?=')/g,
  /\S+/g,
  /[^\s"'`,;=()[\]{}<>]+/g,
  /[^\s"'`,;=()[\]{}<>:@/]+/g,
];
const CLOSING_SIGNS = /[.,:;!?]{1,3}$/;
/** A word, with the dots of an address, or else one sign. */
const PIECES = /[\p{L}\p{N}_]+(?:\.[\p{L}\p{N}_]+)*|./gsu;

/** A value that is too short for the masker to follow may hold spaces and signs, and stand between any others. */
function hideShortValues(text: string, isMasked: (value: string) => boolean): string {
  const pieces = text.match(PIECES) ?? [];
  let [shown, hiddenTo] = ["", 0];
  for (const [at, piece] of pieces.entries()) {
    const apart = at >= hiddenTo;
    for (let [end, value] = [at + 1, piece]; end <= pieces.length; value += pieces[end++]) {
      if (end > at + 1 && value.length >= MIN_SPREAD_LENGTH) break;
      if (isMasked(value)) hiddenTo = Math.max(hiddenTo, end);
    }
    if (apart) shown += at < hiddenTo ? HIDDEN_TEXT : piece;
  }
  return shown;
}

/** What `sprintf` and `json.marshal` make of an object or a list, which the plan may mask as a whole. */
function hideObjects(text: string, isMasked: (value: Unmasked) => boolean): string {
  const starts: number[] = [];
  const spans: [start: number, end: number][] = [];
  for (const { 0: sign, index } of text.matchAll(/[[\]{}]|"(?:[^"\\\n]|\\.)*"/g)) {
    if (sign === "[" || sign === "{") starts.push(index);
    const start = sign === "]" || sign === "}" ? starts.pop() : undefined;
    if (start === undefined || starts.length > DEEPEST || index - start < SHORTEST_VALUE) continue;
    try {
      if (!isMasked(JSON.parse(text.slice(start, index + 1)))) continue;
    } catch {
      continue;
    }
    while ((spans.at(-1)?.[0] ?? -1) > start) spans.pop();
    spans.push([start, index + 1]);
  }
  return spans.reduceRight((rest, [start, end]) => rest.slice(0, start) + HIDDEN_TEXT + rest.slice(end), text);
}

function collectDigests(node: unknown, found: Set<string>): void {
  if (typeof node !== "object" || node === null) return;
  if ("$" in node && node.$ === "secret" && "digest" in node) found.add(String(node.digest));
  else for (const child of Object.values(node)) collectDigests(child, found);
}

/** At a space, so that the start of a secret is not left behind. */
export function clipAtSpace(text: string, longest: number): string {
  if (text.length <= longest) return text;
  const start = text.slice(0, longest);
  return `${start.slice(0, Math.max(0, start.lastIndexOf(" "), start.lastIndexOf("\n")))}…`;
}

/**
 * A value that is too short or plain to follow through a file is still hidden here if the plan masks it, since a
 * policy against weak passwords quotes exactly those.
 */
export function createHider(plan: Plan, masker: Masker, hasher: Hasher): (text: string) => string {
  const digests = new Set(plan.markedDigests);
  collectDigests(plan, digests);
  const judged = new Map<string, boolean>();
  const isMasked = (value: string): boolean => {
    if (value.length < SHORTEST_VALUE || value === "sensitive") return false;
    let masked = judged.get(value);
    if (masked === undefined) {
      const forms = /^\d+$/.test(value) ? [value, Number(value)] : [value];
      masked = forms.some((form) => digests.has(digestOf(form, hasher))) && !isPlaceholder(value);
      if (judged.size >= MOST_REMEMBERED) judged.clear();
      judged.set(value, masked);
    }
    return masked;
  };
  const hideValue = (value: string): string => {
    if (isMasked(value)) return HIDDEN_TEXT;
    const bare = value.replace(CLOSING_SIGNS, "");
    return isMasked(bare) ? HIDDEN_TEXT + value.slice(bare.length) : value;
  };
  const hidden = new Map<string, string>();
  return (given) => {
    let text = hidden.get(given);
    if (text === undefined) {
      text = clipAtSpace(given, LONGEST_READ);
      if (digests.size > 0) text = hideObjects(text, (value) => digests.has(digestOf(value, hasher)));
      text = masker.message(masker.typed(text));
      if (digests.size > 0) {
        for (const pattern of VALUES) text = text.replace(pattern, hideValue);
        text = hideShortValues(clipAtSpace(text, LONGEST_SEARCHED), isMasked);
      }
      hidden.set(given, text);
    }
    return text;
  };
}
