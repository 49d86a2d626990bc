/** Searches texts for all that is known: what other files taught, and what these files teach. */
import { hash } from "node:crypto";
import { type CopyFinder, findEscaped } from "./copies";
import { type Candidate, FactTable } from "./fact-table";
import { anchorAt, anchorOf, type FactKind, factOf, PLAIN_HASHES, type Provisional, roll, vouchers } from "./facts";
import type { Hasher, Knowledge } from "./model";
import type { Span } from "./spans";
import { MIN_SPREAD_LENGTH as WINDOW } from "./values";
import { wordsIn } from "./words";

/** The algorithm and hex form of a text that has the form of a plain hash. */
export function asPlainHash(text: string): { algorithm: string; hex: string } | undefined {
  if (text.length < 24 || text.length > 128 || text.length % 4 !== 0) return undefined;
  const encoding = /^[\da-f]+$/i.test(text) ? "hex" : /^[A-Za-z\d+/]+==?$/.test(text) ? "base64" : undefined;
  const bytes = encoding && Buffer.from(text, encoding);
  const algorithm = bytes && PLAIN_HASHES[bytes.length];
  return bytes && algorithm ? { algorithm, hex: bytes.toString("hex") } : undefined;
}

/** How many characters may be hashed in vain for each one searched. Only a text built to be slow comes near it. */
const PATIENCE = 1000;

export class SecretIndex implements CopyFinder {
  /** Set while judging a key or typed text, whose masks could never be lifted. */
  certainOnly = false;
  /** The digest of a secret to pass over. */
  ignoring: string | undefined;
  private readonly hasher: Hasher;
  private readonly appId: string;
  private readonly known: FactTable;
  private readonly own = new FactTable();
  private readonly ownSecrets: string[] = [];
  private readonly ownHashes = new Map<string, Set<string>>();

  constructor(hasher: Hasher, { facts, appId }: Knowledge) {
    this.hasher = hasher;
    this.appId = appId;
    this.known = new FactTable(facts);
  }

  get searching(): boolean {
    return this.holdsAny("secret", "remote", "generated");
  }

  holdsAny(...kinds: FactKind[]): boolean {
    return this.known.holdsAny(...kinds) || this.own.holdsAny(...kinds);
  }

  has(kind: FactKind | "hash", digest: string): boolean {
    return this.known.has(kind, digest, this.appId) || this.own.has(kind, digest, this.appId);
  }

  /** Says whether it is news. */
  add(kind: FactKind, text: string, digest: string): boolean {
    if (this.has(kind, digest)) return false;
    this.own.add(factOf(kind, text, digest), this.appId);
    if (kind === "secret") this.ownSecrets.push(text);
    return true;
  }

  isVouchedFor(kind: Provisional, digest: string): boolean {
    return vouchers[kind].some((voucher) => this.has(voucher, digest));
  }

  /** Whether a whole value with this digest is a copy. */
  isCopy(digest: string): boolean {
    if (this.has("secret", digest) || this.has("inherited", digest)) return true;
    return !this.certainOnly && this.has("remote", digest) && !this.isVouchedFor("remote", digest);
  }

  /** Where secrets occur letter for letter. */
  find(text: string): Span[] {
    const { known, own } = this;
    const spans: Span[] = [];
    let patience = PATIENCE * text.length;
    let state = 0;
    let resume = WINDOW - 1;
    for (let at = 0; at < text.length; at++) {
      state = roll(state, text.charCodeAt(at));
      const anchor = anchorOf(state);
      if (at < resume || !(own.mayAnchor(anchor) || known.mayAnchor(anchor))) continue;
      for (const candidate of this.candidates(anchor)) {
        const start = at + 1 - WINDOW - candidate.offset;
        const end = start + candidate.length;
        if (start < 0 || end > text.length) continue;
        const digest = this.hasher.text(text.slice(start, end));
        if (this.follows(candidate.kind, digest, end - start === text.length)) {
          const original = known.originalOf(digest);
          const copyOf = candidate.kind === "secret" ? digest : original;
          spans.push({ start, end, reason: "copy", digest: original, copyOf });
          // Short secrets may overlap. Passing over a long one keeps repetitive text linear.
          resume = Math.max(resume, at + candidate.length - candidate.offset - 64);
        } else patience -= candidate.length;
        if (patience < 0) return [{ start: 0, end: text.length, reason: "copy" }];
      }
    }
    return spans;
  }

  /** Where short or plain secrets stand as words of their own. */
  findWords(text: string): Span[] {
    return this.holdsAny("word", "marked-word") ? findEscaped(text, (plain) => this.plainWords(plain)) : [];
  }

  private plainWords(text: string): Span[] {
    const spans: Span[] = [];
    for (const { word, start } of wordsIn(text)) {
      const anchor = anchorAt(word, 0);
      if (!this.own.mayAnchor(anchor) && !this.known.mayAnchor(anchor)) continue;
      const digest = this.hasher.text(word);
      if (this.has("word", digest) || this.has("marked-word", digest))
        spans.push({ start, end: start + word.length, reason: "copy" });
    }
    return spans;
  }

  /** Whether the text is the MD5 or SHA hash of a secret. */
  isHashOfSecret(text: string): boolean {
    const plain = this.holdsAny("secret") ? asPlainHash(text) : undefined;
    return plain !== undefined && this.isDigestOfHash(this.hasher.text(plain.hex), plain.algorithm);
  }

  /** The hashes of these files' own secrets are worked out only for an algorithm that is met. */
  isDigestOfHash(digest: string, algorithm?: string): boolean {
    const isOwn = (name: string): boolean => {
      const digests =
        this.ownHashes.get(name) ?? new Set(this.ownSecrets.map((secret) => this.hasher.text(hash(name, secret))));
      this.ownHashes.set(name, digests);
      return digests.has(digest);
    };
    return this.has("hash", digest) || (algorithm ? [algorithm] : Object.values(PLAIN_HASHES)).some(isOwn);
  }

  private candidates(anchor: number): Candidate[] {
    return [...this.known.candidates(anchor, this.appId), ...this.own.candidates(anchor, this.appId)];
  }

  private follows(kind: FactKind, digest: string, whole: boolean): boolean {
    if (!this.has(kind, digest)) return false;
    if (kind === "secret" || kind === "alias") return digest !== this.ignoring;
    if (this.certainOnly) return false;
    // A whole value that looks generated is judged where it stands, since its name may show it to be harmless.
    return (kind === "remote" || (kind === "generated" && !whole)) && !this.isVouchedFor(kind, digest);
  }
}
