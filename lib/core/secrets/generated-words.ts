/** Generated-looking words in a longer text: scripts, env files, YAML, and the paths and queries of URLs. */
import { decodeText } from "@/lib/core/terraform/encoded";
import { isSuspect } from "./generated";
import { hasPublicForm, publicByName } from "./public";
import { mayHoldRandom, SHORTEST_RANDOM } from "./randomness";

export interface Word {
  start: number;
  end: number;
}

/** A PEM block or SSH key is passed over whole. Otherwise, a run without spaces or quotes. */
const RUNS = /-----BEGIN [A-Z\d ]{1,40}-----[^-]*|[^\s"'`\\]{16}[^\s"'`\\]*/g;
const FIELDS = /[^=&?#,;:@<>()[\]{}|]+(?:={1,6}(?![\w+/]))?/g;
/** The name that is given what follows: `NAME=`, `"name": "`, `--name `, `<name>`, or a URL's `name/`. */
const NAME_BEFORE = /(?<![\w.-])(?:([\w.-]+)\\?["']? {0,40}(?:[=:>]|=>|:=|\/) ?|(--[\w-]+) )\[?\\?["']?$/;
const PAIR_BEFORE = /\b(?:name|key)"?: *"?([\w.-]+)"?,?\s+"?value"?: *["']?$/i;
const LEADING_NAME = /^(?:-{0,2}[A-Za-z][\w.-]{0,80})=(?!=)/;
const OPENING_QUOTE = /(?:^|[\s=:,([])["']$/;
const VALUE_BEFORE = /(?:\n|[:=] |(?:^| )--?[A-Za-z][\w-]* |\n *- )$/;
/** Signs around a word are the script's. Signs all through it are a password's. */
const WORD_AMONG_SIGNS =
  /^[([{<]*(?:[\w.-]{1,40}[:>])?[\w+/.=-]+(?:[)\]},;.]*|<\/.*|[;&,@](?:[A-Z]?[a-z]{3}|[A-Z_]{4}|\w{1,20}=\w{0,20}$).*)$/;
const TOKEN = /^[\w+/=.~-]+$/;
const DIGEST = /^(?:[\da-f]{32}|[\da-f]{40}|[\da-f]{56,128}|[\dA-F]{16}|[\dA-F]{40})$/;
const DIGEST_TALK =
  /sha-?\d|shasum|md5|sum\b|digest|hash|commit|checkout|\bgit(?:hub|hubusercontent|lab)?\b|fingerprint|recv-key|uses:/i;
/** Where a cloud's own API names a resource. */
const RESOURCE_LINK =
  /^[a-z\d]+:\/\/[\w.-]{0,200}(?:(?:www|compute|container)\.googleapis\.com|management\.azure\.com|\.vault\.azure\.net|(?:oidc\.eks|sqs)\.[\w-]+\.amazonaws\.com)\/[^?]*$/;
const CONTEXT = 120;
const MOST_ENCODINGS = 3;

function isShownHarmless(text: string, { start, end }: Word): boolean {
  const before = text.slice(Math.max(0, start - CONTEXT), start);
  const given = NAME_BEFORE.exec(before);
  const name = PAIR_BEFORE.exec(before)?.[1] ?? given?.[1] ?? given?.[2];
  if (name !== undefined && publicByName(name)) return true;
  if (!DIGEST.test(text.slice(start, end))) return false;
  const line = before.slice(before.lastIndexOf("\n") + 1) + text.slice(end, end + CONTEXT).split("\n", 1)[0];
  return DIGEST_TALK.test(line);
}

function looksSecret(word: string, encodings: number): boolean {
  if (word.length < SHORTEST_RANDOM) return false;
  if (isSuspect(word)) return true;
  const decoded = encodings < MOST_ENCODINGS ? decodeText(word)?.text : undefined;
  return decoded !== undefined && findGeneratedWords(decoded, encodings + 1).length > 0;
}

/** The candidates in a run that is not one as a whole. */
function* fieldsOf(run: string): Generator<[word: string, start: number]> {
  const scheme = run.indexOf("://");
  if (scheme >= 0 && RESOURCE_LINK.test(run.slice(run.lastIndexOf("=", scheme) + 1))) return;
  const query = scheme < 0 ? -1 : `${run}?`.indexOf("?", scheme);
  for (const { 0: field, index } of run.matchAll(FIELDS)) {
    if (field === "arn") return;
    if (index > scheme && index < query) {
      // The first segment is a host, a port or a login.
      for (const segment of field.matchAll(/(?<=[^/]\/)[^/]+/g)) yield [segment[0], index + segment.index];
    } else if (!isImageTag(run, index)) yield [field.replace(/\.$/, ""), index];
  }
}

function isImageTag(run: string, at: number): boolean {
  return run[at - 1] === ":" && /\/[\w.-]+$/.test(run.slice(Math.max(0, at - CONTEXT), at - 1));
}

export function findGeneratedWords(text: string, encodings = 0): Word[] {
  const words: Word[] = [];
  const take = (word: string, start: number): boolean => {
    if (!looksSecret(word, encodings)) return false;
    const found = { start, end: start + word.length };
    if (!isShownHarmless(text, found)) words.push(found);
    return true;
  };
  for (const { 0: run, index } of text.matchAll(RUNS)) {
    if (run.startsWith("-----BEGIN ") || !mayHoldRandom(run) || hasPublicForm(run)) continue;
    const lead = LEADING_NAME.exec(run)?.[0].length ?? 0;
    const value = run.slice(lead);
    if (hasPublicForm(value)) continue;
    // Only where a value starts and ends is it clear which signs belong to it.
    const before = text.slice(Math.max(0, index - 40), index);
    const quoted = OPENING_QUOTE.test(before) && text[index + run.length] === text[index - 1];
    const isValue = lead > 0 || quoted || VALUE_BEFORE.test(before);
    if (isValue && !WORD_AMONG_SIGNS.test(value) && take(value, index + lead)) continue;
    for (const [word, start] of fieldsOf(run)) if (TOKEN.test(word)) take(word, index + start);
  }
  return words;
}
