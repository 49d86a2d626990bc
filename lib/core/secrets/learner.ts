/** The first pass: collects the values that other places and other files should know of. */

import { decodeText } from "@/lib/core/terraform/encoded";
import { parseEmbeddedJson } from "@/lib/core/terraform/exact-json";
import {
  entriesOf,
  isList,
  isMap,
  type PartlySecret,
  type Secret,
  type SecretReason,
  type Unmasked,
} from "@/lib/core/terraform/value";
import { NAME_HINT } from "./assignments";
import { isBystander } from "./bystanders";
import { type FactKind, factKinds } from "./facts";
import { idsOf } from "./generated";
import { type Guide, guessUnder, NO_GUIDES } from "./guides";
import type { Naming } from "./names";
import { namingOf } from "./names";
import { findGeneratedParts, findSecretParts } from "./parts";
import { privateKeyLines } from "./shapes";
import { canSpread, isUuid, looksGenerated, looksLikeName, MIN_SPREAD_LENGTH } from "./values";
import type { Subject } from "./walker";
import { Walker } from "./walker";
import { canBeWord, isDistinctive, isShortPair, SHORTEST_WORD, wordsIn } from "./words";

/** How many times a string may be decoded or parsed inside another. */
export const MAX_LAYERS = 6;

/** A name and its value in YAML, an env file or a script. */
const ASSIGNED_WORD = /(?:: |= ?)(?<=([\w.-]{0,60})["']? ?(?:: |= ?))["']?([^\s"']{16,128})(?![^\s"'])/g;

/** All that follows a sign or quote, for a secret that has word breaks in it. */
const ASSIGNED_RUNS = /(?<=[\s"'])[^\s"'=]{8,128}(?![^\s"'])|(?<==)[^\s"']{8,128}(?![^\s"'])/g;

/** Each string in a value, with the nearest key inside that value. */
function leavesOf(node: Unmasked, key?: string): [text: string, key: string | undefined][] {
  if (typeof node === "string") return [[node, key]];
  if (isList(node)) return node.flatMap((item) => leavesOf(item, key));
  return isMap(node) ? entriesOf(node).flatMap(([name, child]) => leavesOf(child, name)) : [];
}

export class Learner extends Walker {
  readonly found = Object.fromEntries(Object.keys(factKinds).map((kind) => [kind, new Set()])) as Record<
    FactKind,
    Set<string>
  >;
  /** Present if some secrets are known only by their digests. */
  private readonly isInherited: ((text: string) => boolean) | undefined;
  private readonly seen = new Set<string>();
  private walking: Unmasked = null;
  /** The nearest key of each string in `walking`, where it first stands. */
  private keys: Map<string, string | undefined> | undefined;
  private exported = false;
  private layers = 0;

  constructor(isInherited?: (text: string) => boolean) {
    super();
    this.isInherited = isInherited;
  }

  override walk(subject: Subject): Unmasked {
    if (subject.name === undefined) for (const id of idsOf(subject.value)) this.found.id.add(id);
    this.walking = subject.value;
    this.keys = undefined;
    this.exported = subject.exported === true;
    return super.walk(subject);
  }

  /** Providers declare some ids and user names sensitive. A subscription's id stands in every one of Azure's. */
  private isDeclaredName(node: Unmasked): boolean {
    if (typeof node !== "string" || !(isUuid(node) || looksLikeName(node))) return false;
    this.keys ??= new Map(leavesOf(this.walking).reverse());
    const key = this.keys.get(node) ?? "";
    return /(?:_id|user_?name|login)$/.test(key) && !/secret|token|pass|key|role|external/.test(key);
  }

  /** Takes the value of an output that is not sensitive. */
  learnPublished(value: Unmasked): void {
    for (const [text] of leavesOf(value)) if (canSpread(text)) this.found.output.add(text);
  }

  /** Takes a secret, and the secrets inside it: a document's password, or the text under base64. */
  learn(secret: string): void {
    if (this.found.secret.has(secret) || !canSpread(secret) || secret.includes("⟦")) return;
    const document = parseEmbeddedJson(secret);
    this.found.secret.add(secret);
    if (this.layers >= MAX_LAYERS) return;
    this.layers++;
    this.learn(secret.trim());
    // Helm and other lists of settings escape their separators, and the value is used without the escapes.
    this.learn(secret.replace(/\\([,.=[\]{}])/g, "$1"));
    if (document !== undefined) {
      for (const [text, key] of leavesOf(document))
        if (looksGenerated(text) && !isBystander(key, text)) this.learn(text);
      this.visit(document, "plain", NO_GUIDES, false);
    } else {
      this.learn(decodeText(secret)?.text ?? "");
      this.learnParts(secret);
      for (const line of privateKeyLines(secret)) this.learn(line);
      for (const [, name, word = ""] of /: |=./s.test(secret) ? secret.matchAll(ASSIGNED_WORD) : [])
        if (looksGenerated(word) && !isBystander(name, word)) this.learn(word);
    }
    this.layers--;
  }

  private learnParts(text: string): void {
    for (const { start, end, secret = text.slice(start, end) } of findSecretParts(text)) {
      this.learn(secret);
      if (secret.includes("%"))
        this.learn(new URLSearchParams(`v=${secret.replace(/[+&]/g, encodeURIComponent)}`).get("v") ?? "");
    }
  }

  protected hide(node: Unmasked, reason: SecretReason, naming: Naming, guides = NO_GUIDES): Unmasked {
    if (naming === "harmless" && guides.some(({ verdict }) => verdict === "type") && this.isDeclaredName(node))
      return node;
    for (const [text, key] of leavesOf(node)) {
      const own = key === undefined ? naming : namingOf(key);
      if (isBystander(key, text, naming)) continue;
      const marked = key === undefined && (reason === "marked" || reason === "history");
      if (reason === "remote") {
        if (canSpread(text) && !text.includes("⟦")) this.found.remote.add(text);
      } else if (canSpread(text)) this.learn(text);
      else if (marked && own === "password" && isShortPair(text)) this.found.word.add(text);
      else if (own !== "harmless" && canBeWord(text)) {
        if (own === "password" || (isDistinctive(text) && (key === undefined || own !== "plain")))
          this.found.word.add(text);
        else if (marked) this.found[own === "secret" || this.exported ? "word" : "marked-word"].add(text);
      }
    }
    return node;
  }

  protected suspect(text: string, _inspected: Unmasked, lifted: boolean): Unmasked {
    this.found[lifted ? "exempt" : "generated"].add(text);
    return text;
  }

  protected inspect(node: string | PartlySecret, guides: readonly Guide[], exempt: boolean): Unmasked {
    const text = typeof node === "string" ? node : node.text;
    if (text.length < MIN_SPREAD_LENGTH || this.layers >= MAX_LAYERS) return node;
    if (guides.length === 0 && !exempt && this.seen.size === this.seen.add(text).size) return node;
    if (exempt && canSpread(text)) this.found.exempt.add(text);
    if (this.isInherited) {
      const words = wordsIn(text).map(({ word }) => word);
      for (const word of new Set([text, ...words, ...(text.match(ASSIGNED_RUNS) ?? [])]))
        if (word.length >= MIN_SPREAD_LENGTH && this.isInherited(word)) this.learn(word);
    }
    const worthParsing = this.guessing || guides.length > 0 || NAME_HINT.test(text);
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
    } else if (!exempt) {
      this.learnParts(text);
      this.learnGuesses(text, guides);
    }
    return node;
  }

  private learnGuesses(text: string, guides: readonly Guide[]): void {
    const guess = guessUnder(guides);
    if (guess === "off" || !this.guessing) return;
    const found = this.found[guess === "lifted" ? "exempt" : "generated"];
    for (const { start, end, secret } of findGeneratedParts(text)) {
      found.add(text.slice(start, end));
      if (secret) found.add(secret);
    }
  }

  protected passesOver(node: Unmasked): boolean {
    if (typeof node === "string") return node.length < SHORTEST_WORD;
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
