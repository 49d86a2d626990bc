/** The secrets of a file, and a search for all of them in one pass over a text. */
import { hash } from "node:crypto";
import type { Span } from "./spans";
import { MIN_SPREAD_LENGTH as WINDOW } from "./values";

const ALGORITHMS: Record<number, string> = { 16: "md5", 20: "sha1", 32: "sha256", 64: "sha512" };

/** Each character is shifted out after `WINDOW` steps, so the hash rolls without a subtraction. */
function roll(state: number, code: number): number {
  return ((state << 4) + Math.imul(code, 0x9e3779b1)) | 0;
}

function windowHash(text: string, start: number): number {
  let state = 0;
  for (let at = start; at < start + WINDOW; at++) state = roll(state, text.charCodeAt(at));
  return state;
}

/** The algorithm and hex form of a text that has the form of a plain hash. */
export function asPlainHash(text: string): { algorithm: string; hex: string } | undefined {
  if (text.length < 24 || text.length > 128 || text.length % 4 !== 0) return undefined;
  const encoding = /^[\da-f]+$/i.test(text) ? "hex" : /^[A-Za-z\d+/]+==?$/.test(text) ? "base64" : undefined;
  const bytes = encoding && Buffer.from(text, encoding);
  const algorithm = bytes && ALGORITHMS[bytes.length];
  return bytes && algorithm ? { algorithm, hex: bytes.toString("hex") } : undefined;
}

export class SecretIndex {
  readonly secrets: ReadonlySet<string>;
  /** Set for the first window of each secret, and for its last window mixed with its length. */
  private readonly filter: Uint8Array;
  private readonly filterBits: number;
  private readonly lengths = new Map<number, Set<number>>();
  private readonly plainHashes = new Map<string, Set<string>>();

  constructor(secrets: ReadonlySet<string>) {
    this.secrets = secrets;
    // Over a hundred slots to a secret, so that few windows pass by chance.
    this.filterBits = Math.min(24, 39 - Math.clz32(secrets.size));
    this.filter = new Uint8Array(1 << this.filterBits);
    for (const secret of secrets) {
      const head = windowHash(secret, 0);
      this.filter[this.slot(head)] = 1;
      this.filter[this.slot(windowHash(secret, secret.length - WINDOW) + secret.length)] = 1;
      this.lengths.set(head, (this.lengths.get(head) ?? new Set<number>()).add(secret.length));
    }
  }

  /** Where secrets occur letter for letter. */
  find(text: string): Span[] {
    const spans: Span[] = [];
    let state = 0;
    let resume = 0;
    for (let at = 0; at < text.length; at++) {
      state = roll(state, text.charCodeAt(at));
      const start = at + 1 - WINDOW;
      if (start < resume || !this.filter[this.slot(state)]) continue;
      const length = this.longestAt(text, start, state);
      if (length === 0) continue;
      spans.push({ start, end: start + length, reason: "copy" });
      // Short secrets may overlap. Passing over a long one keeps repetitive text linear.
      resume = start + Math.max(1, length - 64);
    }
    return spans;
  }

  private slot(state: number): number {
    return Math.imul(state, 0x85ebca6b) >>> (32 - this.filterBits);
  }

  private longestAt(text: string, start: number, head: number): number {
    let longest = 0;
    for (const length of this.lengths.get(head) ?? []) {
      const end = start + length;
      if (length < longest || end > text.length || !this.filter[this.slot(windowHash(text, end - WINDOW) + length)])
        continue;
      if (this.secrets.has(text.slice(start, end))) longest = length;
    }
    return longest;
  }

  /** Whether the text is the MD5 or SHA hash of a secret. */
  isHashOfSecret(text: string): boolean {
    const plain = this.secrets.size > 0 ? asPlainHash(text) : undefined;
    if (!plain) return false;
    let hashes = this.plainHashes.get(plain.algorithm);
    if (!hashes) {
      hashes = new Set(Array.from(this.secrets, (secret) => hash(plain.algorithm, secret)));
      this.plainHashes.set(plain.algorithm, hashes);
    }
    return hashes.has(plain.hex);
  }
}
