/** The second pass: hides what the rules point at, and every copy of what the first pass learned. */

import { replaceKeys } from "@/lib/core/terraform/address";
import { decodeText } from "@/lib/core/terraform/encoded";
import { parseEmbeddedJson } from "@/lib/core/terraform/exact-json";
import {
  HIDDEN_TEXT,
  holdsUnknown,
  isPartial,
  isSecret,
  isUnknown,
  type PartlySecret,
  type Path,
  SECRET_TOKENS,
  type Secret,
  type SecretReason,
  type Unmasked,
  type UnmaskedMap,
  type Value,
} from "@/lib/core/terraform/value";
import { findCopies, withoutReasons } from "./copies";
import { digestOf, isStandIn, standIn } from "./digest";
import { NO_GUESS } from "./generated";
import { Guesser } from "./guesser";
import { type Guide, guessUnder, NO_GUIDES } from "./guides";
import { spliceMasked } from "./json-splice";
import { MAX_LAYERS } from "./learner";
import type { Hasher } from "./model";
import { findGeneratedParts, findSecretParts } from "./parts";
import type { SecretIndex } from "./secret-index";
import { findShapes } from "./shapes";
import { maskDerivedSiblings } from "./siblings";
import { plannedSkeleton } from "./skeleton";
import { clipCopies, mergeSpans, replaceSpans, type Span } from "./spans";
import { type Subject, Walker } from "./walker";
import { isDistinctive, SHORTEST_WORD } from "./words";

type Text = string | PartlySecret;

const ONLY_TOKEN = new RegExp(`^${SECRET_TOKENS.source}$`);

const SCRIPT = /[\s=]|<\/|:\/\/|:[^:@]{1,128}@/;
const LONGEST_PLAIN_WORD = 32;

function readableLength(text: string): number {
  return text.replace(SECRET_TOKENS, "").length;
}

/** The places in which a rule may have taken only a part of a secret, because of the signs in it. */
function settingsOf(secret: string): [lead: string, copy: string, tail: string][] {
  if (secret.length >= 256 || !/\W/.test(secret)) return [["", secret, ""]];
  const encodings = [
    encodeURIComponent(Buffer.from(secret).toString()),
    new URLSearchParams({ v: secret }).toString().slice(2),
  ];
  const escaped = new Set(encodings.filter((copy) => copy !== secret));
  return [
    ["", secret, ""],
    ["run password=", secret, ""],
    ["db://user:", secret, "@host/db"],
    ...Array.from(escaped, (copy): [string, string, string] => ["https://host/path?q=", copy, "&page=1"]),
  ];
}

export class Masker extends Walker {
  /** A newly marked path held something that was already masked, so only its file can teach what that was. */
  metMaskedUnderMark = false;
  private readonly hasher: Hasher;
  private readonly index: SecretIndex;
  private readonly guesser: Guesser;
  private readonly texts = new Map<string, Text | Secret>();
  private readonly keys = new Map<string, string>();
  private layers = 0;

  constructor(hasher: Hasher, index: SecretIndex) {
    super();
    this.hasher = hasher;
    this.index = index;
    this.guesser = new Guesser(hasher, index);
  }

  /** The one place where what is unmasked becomes a `Value`. */
  override walk(subject: Subject): Value {
    return super.walk(subject) as Value;
  }

  /** Also for a sentence that holds an address. */
  address(address: string): string {
    return replaceKeys(address, (key) => this.key(key));
  }

  /** The first step is an attribute's name, which is never masked. */
  path(path: Path): Path {
    const masked = path.map((step, depth) => (depth > 0 && typeof step === "string" ? this.key(step) : step));
    return masked.every((step, depth) => step === path[depth]) ? path : masked;
  }

  message(text: string): string {
    // Messages teach nothing, so a guess made in one could never be lifted.
    const masked = this.inspect(text, [NO_GUESS], false);
    if (typeof masked === "string") return masked;
    return isPartial(masked) ? masked.text.replace(SECRET_TOKENS, HIDDEN_TEXT) : HIDDEN_TEXT;
  }

  key(key: string): string {
    if (key.length < SHORTEST_WORD) return key;
    let shown = this.keys.get(key);
    if (shown === undefined) {
      const kept = isStandIn(key) || this.certainly(() => this.inspect(key, NO_GUIDES, false)) === key;
      shown = kept ? key : standIn(key, this.hasher);
      this.keys.set(key, shown);
    }
    return shown;
  }

  /** What a person wrote, without known secrets and token shapes. Names are not judged, since prose is full of them. */
  typed(text: string): string {
    const spans: Span[] = [];
    findShapes(text, spans);
    const copies = this.certainly(() => findCopies(text, this.index, (inner) => this.holdsSecret(inner, false)));
    const merged = mergeSpans(text, [...spans, ...copies, ...this.index.findWords(text)]);
    return merged.reduceRight((rest, { start, end }) => rest.slice(0, start) + HIDDEN_TEXT + rest.slice(end), text);
  }

  /** How a secret reads where it was stored before it was known, if a part of it was masked even so. */
  earlierForms(secret: string, digest: string): string[] {
    this.index.ignoring = digest;
    // Most settings hold the same copy, and this search is the costly one.
    const searched = new Map<string, Span[]>();
    const forms = settingsOf(secret).flatMap(([lead, copy, tail]) => {
      const text = lead + copy + tail;
      const guesses = findGeneratedParts(text);
      const inCopy = searched.get(copy) ?? this.certainly(() => this.copiesIn(copy, false));
      searched.set(copy, inCopy);
      const copies = inCopy.map((span) => ({ ...span, start: span.start + lead.length, end: span.end + lead.length }));
      const [parts, words] = [findSecretParts(text), this.wordsIn(text)];
      return (guesses.length > 0 ? [[], guesses] : [[]]).flatMap((guessed) => {
        const masked = this.settle(text, text, parts.concat(guessed, copies, words));
        const shown = isPartial(masked) ? masked.text : "";
        const form =
          shown.startsWith(lead) && shown.endsWith(tail) ? shown.slice(lead.length, shown.length - tail.length) : "";
        return form.replace(SECRET_TOKENS, "").trim() === "" ? [] : [withoutReasons(form)];
      });
    });
    this.index.ignoring = undefined;
    return [...new Set(forms)];
  }

  protected hide(node: Unmasked, reason: SecretReason): Unmasked {
    if (isUnknown(node)) return node.sensitive || reason === "remote" ? node : { $: "unknown", sensitive: true };
    if (isSecret(node)) return this.relabel(node, reason);
    if (this.layers > 0 && typeof node === "string" && ONLY_TOKEN.test(node)) return node;
    if (reason === "history" && JSON.stringify(node).includes('"digest":')) this.metMaskedUnderMark = true;
    const digest = digestOf(node, this.hasher);
    return {
      $: "secret",
      reason,
      digest,
      ...(holdsUnknown(node) && { partlyUnknown: true, skeleton: plannedSkeleton(node, this.hasher) }),
    };
  }

  protected suspect(text: string, inspected: Unmasked, lifted: boolean): Unmasked {
    if (lifted || (isSecret(inspected) && inspected.reason === "shape")) return inspected;
    return this.guesser.maskFor(text) ?? inspected;
  }

  protected passesOver(node: Unmasked, guides: readonly Guide[]): boolean {
    return node === null || (guides.length === 0 && (node === "" || typeof node === "boolean"));
  }

  protected revisit(node: Secret): Unmasked {
    return this.guesser.revised(node);
  }

  protected finish(before: UnmaskedMap, after: Record<string, Unmasked>): void {
    maskDerivedSiblings(before, after, this.hasher);
  }

  protected inspect(node: Text, guides: readonly Guide[], exempt: boolean): Text | Secret {
    if (typeof node !== "string") return this.judgeStored(node, guides, exempt);
    if (node.length < SHORTEST_WORD && guides.length === 0) return node;
    // A plain word is a copy inside a document, and not on its own.
    const varies = this.layers > 0 && node.length <= LONGEST_PLAIN_WORD;
    if (guides.length > 0 || exempt || varies || this.index.certainOnly) return this.judge(node, guides, exempt);
    let masked = this.texts.get(node);
    if (masked === undefined) {
      masked = this.judge(node, guides, exempt);
      this.texts.set(node, masked);
    }
    return masked;
  }

  /** Until nothing changes: masking one part can complete the earlier form of a longer secret. */
  private judgeStored(node: PartlySecret, guides: readonly Guide[], exempt: boolean): Text | Secret {
    const text = this.guesser.withTokensRevised(node.text);
    const masked = this.judge(text === node.text ? node : { ...node, text }, guides, exempt);
    const shrank = isPartial(masked) && readableLength(masked.text) < readableLength(text);
    return shrank ? this.judgeStored(masked, guides, exempt) : masked;
  }

  private judge(node: Text, guides: readonly Guide[], exempt: boolean): Text | Secret {
    const masked = this.judgeLayers(node, typeof node === "string" ? node : node.text, guides, exempt);
    return isPartial(masked) && this.index.isCopy(masked.digest) ? this.whole(node, "copy") : masked;
  }

  private judgeLayers(node: Text, text: string, guides: readonly Guide[], exempt: boolean): Text | Secret {
    // What is wrapped too many times to be examined is not shown.
    if (this.layers >= MAX_LAYERS)
      return parseEmbeddedJson(text) || decodeText(text)
        ? this.whole(node, "shape")
        : this.judgeParts(node, text, exempt, this.guessesIn(text, guides, exempt));

    const below = guides.filter((guide) => !guide.verdict);
    const decoded = decodeText(text);
    const inner = decoded && this.within(() => this.inspect(decoded.text, below, exempt));
    if (isSecret(inner)) return this.whole(node, inner.reason);
    if (decoded && isPartial(inner)) {
      if (inner.encoding) return this.whole(node, "copy");
      return { $: "partial", text: inner.text, encoding: decoded.encoding, digest: digestOf(node, this.hasher) };
    }

    const document = parseEmbeddedJson(text);
    // What was decoded has been judged as it reads.
    if (document === undefined)
      return this.judgeParts(node, text, exempt, decoded ? [] : this.guessesIn(text, guides, exempt));
    const masked = this.within(() => this.visit(document, "plain", below, exempt));
    const spliced = masked === document ? text : spliceMasked(text, masked, (key) => standIn(key, this.hasher));
    // A secret can also be a bare number, span several values, or sit under a repeated key.
    return this.settle(node, spliced, [...this.index.find(spliced), ...this.index.findWords(spliced)]);
  }

  private guessesIn(text: string, guides: readonly Guide[], exempt: boolean): Span[] {
    return exempt || guessUnder(guides) !== "on" ? [] : this.guesser.partsOf(text);
  }

  /** Of spans that coincide, the first gives the reason: what the text alone shows comes before what is known. */
  private judgeParts(node: Text, text: string, exempt: boolean, guesses: Span[]): Text | Secret {
    const spans = exempt ? [] : findSecretParts(text);
    return this.settle(node, text, spans.concat(guesses, this.copiesIn(text, exempt), this.wordsIn(text)));
  }

  private copiesIn(text: string, exempt: boolean): Span[] {
    return findCopies(text, this.index, (decoded) => this.holdsSecret(decoded, exempt));
  }

  private wordsIn(text: string): Span[] {
    return this.layers > 0 || SCRIPT.test(text) || isDistinctive(text) ? this.index.findWords(text) : [];
  }

  private holdsSecret(decoded: string, exempt: boolean): boolean {
    return this.layers >= MAX_LAYERS || this.within(() => this.inspect(decoded, [NO_GUESS], exempt)) !== decoded;
  }

  private settle(node: Text, text: string, found: Span[]): Text | Secret {
    const spans = found.length > 0 ? mergeSpans(text, clipCopies(text, found)) : found;
    const [first] = spans;
    if (first?.start === 0 && text.slice(first.end).trim() === "") {
      const whole = this.whole(node, first.reason);
      return typeof node === "string" && first.digest ? { ...whole, digest: first.digest } : whole;
    }
    const masked = replaceSpans(text, spans, this.hasher);
    if (typeof node !== "string") return masked === node.text ? node : { ...node, text: masked };
    return masked === node ? node : { $: "partial", text: masked, digest: this.hasher.text(node) };
  }

  private whole(node: Text, reason: SecretReason): Secret {
    return { $: "secret", reason, digest: digestOf(node, this.hasher) };
  }

  /** A stored mask takes the reason that it would have been given had its file been read now. */
  private relabel(node: Secret, reason: SecretReason): Secret {
    const provisional = node.reason === "remote" || node.reason === "generated";
    const outranked = reason === "history" ? node.reason !== "marked" : provisional;
    if (!outranked || node.reason === reason) return node;
    if (reason === "history" && node.reason !== "type" && node.reason !== "config") this.metMaskedUnderMark = true;
    return { ...node, reason };
  }

  private certainly<T>(work: () => T): T {
    const before = this.index.certainOnly;
    this.index.certainOnly = true;
    const result = work();
    this.index.certainOnly = before;
    return result;
  }

  private within<T>(work: () => T): T {
    this.layers++;
    const result = work();
    this.layers--;
    return result;
  }
}
