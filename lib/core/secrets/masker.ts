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
import { findAssignments, NAME_HINT } from "./assignments";
import { findCopies } from "./copies";
import { digestOf, isStandIn, standIn } from "./digest";
import { type Guide, NO_GUIDES } from "./guides";
import { spliceMasked } from "./json-splice";
import { type Learner, MAX_LAYERS } from "./learner";
import type { Hasher } from "./model";
import { SecretIndex } from "./secret-index";
import { findShapes } from "./shapes";
import { maskDerivedSiblings } from "./siblings";
import { mergeSpans, replaceSpans, type Span } from "./spans";
import { canSpread, MIN_SPREAD_LENGTH } from "./values";
import { type Subject, Walker } from "./walker";

type Text = string | PartlySecret;

const ONLY_TOKEN = new RegExp(`^${SECRET_TOKENS.source}$`);

export class Masker extends Walker {
  /** Digests of what stays readable, and of remote outputs, that could turn out to be secret. */
  readonly readable = new Set<string>();
  private readonly hasher: Hasher;
  private readonly index: SecretIndex;
  private readonly digests: ReadonlySet<string>;
  private readonly texts = new Map<string, Text | Secret>();
  private readonly keys = new Map<string, string>();
  private layers = 0;

  constructor(hasher: Hasher, learned: Learner) {
    super();
    this.hasher = hasher;
    this.index = new SecretIndex(learned.secrets);
    this.digests = learned.digests;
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
    const masked = this.inspect(text, NO_GUIDES, false);
    if (typeof masked === "string") return masked;
    return isPartial(masked) ? masked.text.replace(SECRET_TOKENS, HIDDEN_TEXT) : HIDDEN_TEXT;
  }

  key(key: string): string {
    if (key.length < MIN_SPREAD_LENGTH) return key;
    let shown = this.keys.get(key);
    if (shown === undefined) {
      shown = isStandIn(key) || this.inspect(key, NO_GUIDES, false) === key ? key : standIn(key, this.hasher);
      this.keys.set(key, shown);
    }
    return shown;
  }

  protected hide(node: Unmasked, reason: SecretReason): Unmasked {
    if (isUnknown(node)) return node.sensitive || reason === "remote" ? node : { $: "unknown", sensitive: true };
    if (isSecret(node)) return node.reason === "remote" && reason !== "remote" ? { ...node, reason } : node;
    if (this.layers > 0 && typeof node === "string" && ONLY_TOKEN.test(node)) return node;
    const digest = digestOf(node, this.hasher);
    if (reason === "remote" && typeof node === "string" && canSpread(node)) this.readable.add(digest);
    return { $: "secret", reason, digest, ...(holdsUnknown(node) && { partlyUnknown: true }) };
  }

  protected passesOver(node: Unmasked, guides: readonly Guide[]): boolean {
    return node === null || (guides.length === 0 && (node === "" || typeof node === "boolean"));
  }

  protected revisit(node: Secret): Unmasked {
    return node.reason === "remote" && this.digests.has(node.digest) ? { ...node, reason: "copy" } : node;
  }

  protected finish(before: UnmaskedMap, after: Record<string, Unmasked>): void {
    maskDerivedSiblings(before, after, this.hasher);
  }

  protected inspect(node: Text, guides: readonly Guide[], exempt: boolean): Text | Secret {
    if (typeof node !== "string") return this.judge(node, guides, exempt);
    if (guides.length > 0 || exempt) return this.judge(node, guides, exempt);
    if (node.length < MIN_SPREAD_LENGTH) return node;
    let masked = this.texts.get(node);
    if (masked === undefined) {
      masked = this.judge(node, guides, exempt);
      this.texts.set(node, masked);
    }
    return masked;
  }

  private judge(node: Text, guides: readonly Guide[], exempt: boolean): Text | Secret {
    const text = typeof node === "string" ? node : node.text;
    const digest = typeof node === "string" ? this.hasher.text(node) : node.digest;
    const whole = (reason: SecretReason): Secret => ({ $: "secret", reason, digest });
    if (this.digests.has(digest) || this.index.secrets.has(text)) return whole(this.reasonForWhole(text));
    // What is wrapped too many times to be examined is not shown.
    if (this.layers >= MAX_LAYERS)
      return parseEmbeddedJson(text) || decodeText(text) ? whole("shape") : this.judgeParts(node, text, digest, exempt);
    const below = guides.filter((guide) => !guide.verdict);
    const decoded = decodeText(text);
    const inner = decoded && this.within(() => this.inspect(decoded.text, below, exempt));
    if (isSecret(inner)) return whole(inner.reason);
    if (decoded && isPartial(inner)) {
      return inner.encoding ? whole("copy") : { $: "partial", text: inner.text, encoding: decoded.encoding, digest };
    }
    const document = parseEmbeddedJson(text);
    if (document === undefined) return this.judgeParts(node, text, digest, exempt);
    const masked = this.within(() => this.visit(document, "plain", below, exempt));
    const spliced = masked === document ? text : spliceMasked(text, masked, (key) => standIn(key, this.hasher));
    // A secret can also be a bare number, span several values, or sit under a repeated key.
    return this.settle(node, spliced, digest, this.index.find(spliced));
  }

  private judgeParts(node: Text, text: string, digest: string, exempt: boolean): Text | Secret {
    const spans: Span[] = [];
    if (!exempt) findShapes(text, spans);
    if (!exempt && NAME_HINT.test(text)) findAssignments(text, spans);
    const holdsSecret = (decoded: string): boolean =>
      this.layers >= MAX_LAYERS || this.within(() => this.inspect(decoded, NO_GUIDES, exempt)) !== decoded;
    return this.settle(node, text, digest, spans.concat(findCopies(text, this.index, holdsSecret)));
  }

  private settle(node: Text, text: string, digest: string, found: Span[]): Text | Secret {
    const spans = found.length > 0 ? mergeSpans(text, found) : found;
    const [first] = spans;
    if (first?.start === 0 && text.slice(first.end).trim() === "") return { $: "secret", reason: first.reason, digest };
    if (canSpread(text)) this.readable.add(digest);
    const masked = replaceSpans(text, spans, this.hasher);
    if (typeof node !== "string") return masked === node.text ? node : { ...node, text: masked };
    return masked === node ? node : { $: "partial", text: masked, digest };
  }

  /** A key or token found only by its shape is in the index too, but it is not a copy of anything. */
  private reasonForWhole(text: string): SecretReason {
    const spans: Span[] = [];
    findShapes(text, spans);
    return spans.some(({ start, end }) => start === 0 && end >= text.trimEnd().length) ? "shape" : "copy";
  }

  private within<T>(work: () => T): T {
    this.layers++;
    const result = work();
    this.layers--;
    return result;
  }
}
