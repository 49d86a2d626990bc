/** Tells the output of a random generator from the names and words that people write. */
import { isUuid } from "./values";

export const SHORTEST_RANDOM = 16;
const LONGEST_RANDOM = 16_384;

/** For each letter, those that commonly follow it in English and in the names of infrastructure. */
const FOLLOWERS = `bcdgiklmnprstuvwxyz aeiloruy acehiklortu abdeinorsu abcdfglmnpqrstuvwxy aefiortu aeilnorsu aeiot
  abcdefglmnoprstvz eos eimsu abdeilostuy abeimopsu acdefginostuvy abcdfgiklmnoprstuvw aceiloprstu lu acdegikmnorstuvy
  acehikopqstuy acehioprstuwy abcdeilmnprst aeimp aeios epty ceps aeou`.split(/\s+/);

/** How much more often a generator writes such a pair than a person does, as a logarithm. */
const [COMMON_PAIR, RARE_PAIR, INNER_CAPITAL, LETTER_AND_DIGIT, SEPARATOR, SIGN] = [-1, 1.6, 1, 1.7, -0.5, 1];

const SEPARATORS = /[-_./:]/;
type Kind = "lower" | "upper" | "digit" | "separator" | "sign";

function kindOf(char: string): Kind {
  if (char >= "a" && char <= "z") return "lower";
  if (char >= "A" && char <= "Z") return "upper";
  if (char >= "0" && char <= "9") return "digit";
  return SEPARATORS.test(char) ? "separator" : "sign";
}

function weightOf(first: string, second: string, mixed: boolean): number {
  const [from, to] = [kindOf(first), kindOf(second)];
  // As in an alphabet that is spelled out.
  if (second.charCodeAt(0) - first.charCodeAt(0) === 1 && from !== "digit") return COMMON_PAIR;
  if (from === "separator" || to === "separator") return SEPARATOR;
  if (from === "sign" || to === "sign") return first === second ? 0 : SIGN;
  if (from === "digit" || to === "digit") return from === to ? 0 : LETTER_AND_DIGIT;
  if (from === "lower" && to === "upper") return INNER_CAPITAL;
  const common = FOLLOWERS[(first.charCodeAt(0) | 32) - 97]?.includes(second.toLowerCase());
  if (!common) return RARE_PAIR;
  return mixed && to === "upper" ? INNER_CAPITAL / 2 : COMMON_PAIR;
}

function isMixedCase(text: string): boolean {
  return /[a-z]/.test(text) && /[A-Z]/.test(text);
}

/** Above zero for most of what is generated, and below it for most of what is written. */
function oddity(text: string): number {
  const mixed = isMixedCase(text);
  let sum = 0;
  for (let at = 1; at < text.length; at++) sum += weightOf(text.charAt(at - 1), text.charAt(at), mixed);
  return sum;
}

function isOdd(text: string): boolean {
  return oddity(text) >= 1 + text.length / 5 && new Set(text).size >= 7;
}

/** Letters and digits alone. */
function isRandomRun(run: string): boolean {
  if (run.length < SHORTEST_RANDOM) return false;
  // Longer than a counter or a time.
  if (/^\d+$/.test(run)) return run.length >= 30 && new Set(run).size >= 8;
  if (/^(?:0x)?(?:[\da-f]+|[\dA-F]+)$/.test(run)) return /[a-f]/i.test(run) && new Set(run).size >= 6;
  // A word and a shorter random suffix make a name, as of a storage account or a stack's resource.
  const word =
    run.length > 128 ? undefined : /^[a-z]{8,}(?=[a-z\d]{0,14}$)|^[A-Za-z\d]{8,}(?=[A-F\d]{8}$)/.exec(run)?.[0];
  return isOdd(run) && !(word && oddity(word) < -3);
}

function isWord(piece: string): boolean {
  return /^(?:[a-z]{3,20}|[A-Z]{3,20}|(?:[A-Z][a-z]{2,14}){1,6})\d{0,2}$/.test(piece) && oddity(piece) < 0;
}

/** How much of the text is words that stand between separators or signs. */
function shareOfWords(text: string): number {
  return text.split(/[^A-Za-z\d]+/).reduce((sum, piece) => sum + (isWord(piece) ? piece.length : 0), 0) / text.length;
}

const LONGEST_VENDOR_PREFIX = 10;
const SHORTEST_AFTER_DASH = 20;

/** Pieces joined by dashes, dots and underscores: a vendor's token, or a name with a random suffix. */
function isRandomCompound(text: string): boolean {
  if (isUuid(text) || /\.[a-z]{2,10}\.?$/.test(text)) return false;
  for (const { 0: run, index } of text.matchAll(/[A-Za-z\d]+/g)) {
    if (!isRandomRun(run)) continue;
    if (isMixedCase(run)) return true;
    if (index <= LONGEST_VENDOR_PREFIX && (text[index - 1] !== "-" || run.length >= SHORTEST_AFTER_DASH)) return true;
  }
  // A licence key, in groups of one length.
  if (/^[A-Z\d]{4,6}(?:-[A-Z\d]{4,6}){3,9}$/.test(text)) return isOdd(text.replaceAll("-", ""));
  // CloudFormation's names: a stack, a logical id and two suffixes.
  if (/^[A-Za-z]{3}.*[a-z][A-F\d]{8}-[A-Za-z\d]{12,13}$/.test(text)) return false;
  const body = text.replace(/^(?:[a-z]{2,8}[_-]){1,2}(?=.{16})/, "");
  return /[a-z][A-Z]/.test(body) && shareOfWords(body) < 0.25 && isOdd(body);
}

/** An address, an assignment or encoded text. Its parts are judged one by one. */
const STRUCTURED =
  /:\/\/|^(?:[a-z][a-z_.-]{3,60}|[A-Z][A-Z_]{3,60}|[A-Za-z][a-z]{3,20}(?:[A-Z][a-z]{1,20}){0,6})[=:][^=]|^<[\w.-]{2,60}>.*<\/|%(?:20|0A|22|3D|3A|2F).*%[\dA-F]{2}|(?:%[\dA-F]{2}){3}/;
/** What patterns, templates and formats are made of. */
const CODE =
  /\[\^?(?:a-z|A-Z|0-9|a-f)|\\[dws.][+*{]|\$\{[A-Za-z_]{3}|%[a-zA-Z][-/:]%[a-zA-Z]|%[a-z]\{\w{1,20}\}|^\$[.[]|":|^\d{4}-\d\d-\d\d/;

const ARN_OR_ID = /^(?:arn:\S*|[a-z-]{1,20}-[\da-f]{17})$/;
const SIGNS = /[!#$%^&*?~]/;

/**
 * A quick test that most names and addresses fail: a stretch without spaces is long enough, and has a long
 * run, capitals or signs in it. It sees every string, and is several times faster as a loop than as a pattern.
 */
export function mayHoldRandom(text: string): boolean {
  if (text.length < SHORTEST_RANDOM || ARN_OR_ID.test(text)) return false;
  let [stretch, run, marks] = [0, 0, 0];
  for (let at = 0; at < text.length; at++) {
    const code = text.charCodeAt(at);
    if (code <= 32) stretch = run = marks = 0;
    else {
      const capital = code >= 65 && code <= 90;
      const alphanumeric = capital || (code >= 97 && code <= 122) || (code >= 48 && code <= 57);
      stretch++;
      run = alphanumeric ? run + 1 : 0;
      if (capital || (!alphanumeric && (code < 45 || code > 58) && SIGNS.test(text.charAt(at)))) marks++;
      if (run >= SHORTEST_RANDOM || (stretch >= SHORTEST_RANDOM && marks >= 3)) return true;
    }
  }
  return false;
}

export function looksRandom(text: string): boolean {
  if (text.length < SHORTEST_RANDOM || text.length > LONGEST_RANDOM) return false;
  if (/^[A-Za-z\d]+$/.test(text)) return isRandomRun(text);
  if (/[^!-~]/.test(text)) return false;
  if (/^[\w.-]+$/.test(text)) return isRandomCompound(text);
  if (/^[A-Z2-7]+=+$/.test(text)) return isRandomRun(text.slice(0, text.indexOf("=")));
  if (STRUCTURED.test(text) || CODE.test(text)) return false;
  // Without mixed case, a list or a path of ids is far likelier than a password.
  const varied = isMixedCase(text) || /[!#$%^&*?~].*[!#$%^&*?~@+]/.test(text.slice(0, 256));
  const alphanumeric = text.replace(/[^A-Za-z\d]/g, "").length >= text.length / 4;
  return varied && alphanumeric && shareOfWords(text) < (text.length > 40 ? 0.12 : 0.3) && isOdd(text);
}

/** Too wordy or short to be sure of by its look alone, but with the signs and digits of a password. */
export function looksLikePassword(text: string): boolean {
  if (text.length < 12 || text.length > 128 || /[^!-~]/.test(text) || STRUCTURED.test(text) || CODE.test(text))
    return false;
  return SIGNS.test(text) && /\d/.test(text) && /[a-z]/i.test(text) && oddity(text) > 0;
}
