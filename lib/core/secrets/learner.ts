/** The first pass: collects the secrets that are worth following into their copies. */
import { decodeText } from "@/lib/core/terraform/encoded";
import { parseEmbeddedJson } from "@/lib/core/terraform/exact-json";
import {
  entriesOf,
  isList,
  isMap,
  isPartial,
  type PartlySecret,
  type Secret,
  type SecretReason,
  type Unmasked,
} from "@/lib/core/terraform/value";
import { findAssignments, NAME_HINT } from "./assignments";
import { type Guide, NO_GUIDES } from "./guides";
import type { Hasher } from "./model";
import { namingOf } from "./names";
import { findShapes, privateKeyLines } from "./shapes";
import type { Span } from "./spans";
import { canSpread, isUuid, looksGenerated, looksLikeName, MIN_SPREAD_LENGTH } from "./values";
import { Walker } from "./walker";

/** How many times a string may be decoded or parsed inside another. */
export const MAX_LAYERS = 6;

/** Spares ARNs and ids the search for assignments. */
const MAY_ASSIGN = /[=> \t"'{\n]|pass(?:word|wd):/i;

/** A value in YAML, an env file or a script. */
const ASSIGNED_WORD = /(?:: |= ?)["']?([^\s"']{16,128})(?![^\s"'])/g;

export class Learner extends Walker {
  readonly secrets = new Set<string>();
  /** Of secrets known only by their digests. */
  readonly digests: Set<string>;
  private readonly hasher: Hasher;
  private readonly seen = new Set<string>();
  private layers = 0;

  constructor(hasher: Hasher, digests: readonly string[]) {
    super();
    this.hasher = hasher;
    this.digests = new Set(digests);
  }

  /** Takes a secret, and the secrets inside it: a document's password, or the text under base64. */
  learn(secret: string): void {
    if (this.secrets.has(secret) || !canSpread(secret) || secret.includes("⟦")) return;
    const document = parseEmbeddedJson(secret);
    this.secrets.add(secret);
    if (this.layers >= MAX_LAYERS) return;
    this.layers++;
    this.learn(secret.trim());
    if (document !== undefined) {
      this.learnLeaves(document, "", looksGenerated);
      this.visit(document, "plain", NO_GUIDES, false);
    } else {
      this.learn(decodeText(secret)?.text ?? "");
      this.learnParts(secret);
      for (const line of privateKeyLines(secret)) this.learn(line);
      for (const [, word = ""] of secret.matchAll(ASSIGNED_WORD)) if (looksGenerated(word)) this.learn(word);
    }
    this.layers--;
  }

  private learnLeaves(node: Unmasked, key: string, accept: (text: string, key: string) => boolean): void {
    if (typeof node === "string") {
      if (accept(node, key)) this.learn(node);
    } else if (isList(node)) for (const item of node) this.learnLeaves(item, key, accept);
    else if (isMap(node)) for (const [name, child] of entriesOf(node)) this.learnLeaves(child, name, accept);
    else if (isPartial(node)) this.digests.add(node.digest);
  }

  private learnParts(text: string): void {
    const spans: Span[] = [];
    findShapes(text, spans);
    if (MAY_ASSIGN.test(text) && NAME_HINT.test(text)) findAssignments(text, spans);
    for (const { start, end, secret = text.slice(start, end) } of spans) {
      this.learn(secret);
      if (secret.includes("%"))
        this.learn(new URLSearchParams(`v=${secret.replace(/[+&]/g, encodeURIComponent)}`).get("v") ?? "");
    }
  }

  protected hide(node: Unmasked, reason: SecretReason): Unmasked {
    // A mark over a whole block also covers its host and user names, which are no secret elsewhere.
    if (reason !== "remote")
      this.learnLeaves(node, "", (text, key) => namingOf(key) !== "harmless" || !(looksLikeName(text) || isUuid(text)));
    return node;
  }

  protected inspect(node: string | PartlySecret, guides: readonly Guide[], exempt: boolean): Unmasked {
    const text = typeof node === "string" ? node : node.text;
    if (text.length < MIN_SPREAD_LENGTH || this.layers >= MAX_LAYERS) return node;
    if (guides.length === 0 && !exempt) {
      if (this.seen.has(text)) return node;
      this.seen.add(text);
    }
    if (this.digests.size > 0 && this.digests.has(this.hasher.text(text))) this.learn(text);
    const first = text.charCodeAt(0);
    const worthParsing =
      (first === 123 || first === 91 || first <= 32) &&
      (guides.length > 0 || this.digests.size > 0 || NAME_HINT.test(text));
    const inner = (worthParsing ? parseEmbeddedJson(text) : undefined) ?? decodeText(text)?.text;
    if (inner !== undefined) {
      this.layers++;
      this.visit(
        inner,
        "plain",
        guides.filter((guide) => !guide.verdict),
        exempt,
      );
      this.layers--;
    } else if (!exempt) this.learnParts(text);
    return node;
  }

  protected passesOver(node: Unmasked): boolean {
    if (typeof node === "string") return node.length < MIN_SPREAD_LENGTH;
    return typeof node !== "object" || node === null || (isList(node) && node.length === 0);
  }

  protected revisit(node: Secret): Unmasked {
    return node;
  }

  protected key(key: string): string {
    return key;
  }

  protected finish(): void {}
}
