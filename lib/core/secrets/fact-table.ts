/**
 * A hash table of facts in shared memory. One thread adds to it and workers read it in place, so a task costs the same
 * however much is known. A reader sees only the facts that were there when its view was taken.
 */
import { type Fact, type FactKind, factKinds, type Locator } from "./facts";

/** The digests that are related to a fact have entries of their own, of these kinds. */
const RELATED = { secret: "hash", alias: "original", generated: "edge" } as const;
type Kind = FactKind | (typeof RELATED)[keyof typeof RELATED];
const KINDS = [...Object.keys(factKinds), ...Object.values(RELATED)] as Kind[];

/** The fields of an entry. A fact has one under its digest, then one for each related digest, and one under its anchor. */
const [NEXT, KEY, KIND, SCOPE, OFFSET, LENGTH, DIGEST, FIELDS] = [0, 1, 2, 3, 4, 5, 6, 9];

/** It can be cloned, and so passed to a worker. */
export interface FactView {
  memory: SharedArrayBuffer;
  entries: number;
  /** A bit for each kind that is present. */
  kinds: number;
}

export type Candidate = Omit<Locator, "anchor"> & { kind: FactKind };

function numbersOf(digest: string): number[] {
  const bytes = Buffer.from(digest, "base64url");
  return [bytes.readInt32LE(0), bytes.readInt32LE(4), bytes.readInt32LE(8)];
}

/** An app's id is hexadecimal, and its start tells it from the others. */
function scopeOf(appId: string): number {
  return Number.parseInt(appId.slice(0, 8), 16) | 1;
}

export class FactTable {
  private memory: SharedArrayBuffer;
  private entries: number;
  private kinds: number;
  /** A bit for each anchor, which spares nearly every window a look at the buckets. */
  private anchors = new Int32Array();
  /** Each holds the number of its newest entry, counted from 1. */
  private buckets = new Int32Array();
  private fields = new Int32Array();

  constructor(view?: FactView) {
    this.memory = view?.memory ?? FactTable.allocate(256);
    this.entries = view?.entries ?? 0;
    this.kinds = view?.kinds ?? 0;
    this.map();
  }

  private static allocate(capacity: number): SharedArrayBuffer {
    return new SharedArrayBuffer(capacity * (2 + FIELDS) * 4);
  }

  private map(): void {
    const capacity = this.memory.byteLength / 4 / (2 + FIELDS);
    const all = new Int32Array(this.memory as unknown as ArrayBuffer);
    this.anchors = all.subarray(0, capacity);
    this.buckets = all.subarray(capacity, 2 * capacity);
    this.fields = all.subarray(2 * capacity);
  }

  view(): FactView {
    return { memory: this.memory, entries: this.entries, kinds: this.kinds };
  }

  holdsAny(...kinds: FactKind[]): boolean {
    return kinds.some((kind) => this.kinds & (1 << KINDS.indexOf(kind)));
  }

  add({ kind, digest, locator, related }: Fact, appId: string): void {
    if (this.entries + related.length + 2 > this.buckets.length) this.grow();
    const scope = factKinds[kind] === "app" ? scopeOf(appId) : 0;
    const append = (as: Kind, name: string, at?: Locator): void => {
      const numbers = numbersOf(name);
      const key = at?.anchor ?? numbers[0] ?? 0;
      // A secret of any app may be the one that a guess covers.
      this.link([0, key, KINDS.indexOf(as), as === "edge" ? 0 : scope, at?.offset ?? 0, at?.length ?? 0, ...numbers]);
    };
    append(kind, digest);
    for (const other of related) append(RELATED[kind as keyof typeof RELATED], other);
    // Tokens of one make can share a locator by the thousand, and one look serves them all.
    const shared = ({ kind: other, offset, length }: Candidate): boolean =>
      other === kind && offset === locator?.offset && length === locator.length;
    if (locator && !this.candidates(locator.anchor, appId).some(shared)) append(kind, digest, locator);
    this.kinds |= 1 << KINDS.indexOf(kind);
  }

  has(kind: Kind, digest: string, appId: string): boolean {
    return this.entriesOf(kind, digest, appId).length > 0;
  }

  /** The digest of the secret that this is an alias of. */
  originalOf(digest: string): string | undefined {
    const [at] = this.entriesOf("alias", digest, "");
    return at === undefined ? undefined : this.digestAt(at + FIELDS);
  }

  /** The digests of the words that look generated, in any app, and have this among their `edgesOf`. */
  guessesWith(edge: string): string[] {
    const words = this.entriesOf("edge", edge, "").map((entry) => {
      let at = entry;
      while (KINDS[this.fields[at + KIND] ?? 0] === "edge") at -= FIELDS;
      return this.digestAt(at);
    });
    return [...new Set(words)];
  }

  mayAnchor(anchor: number): boolean {
    return ((this.anchors[(anchor >>> 5) & (this.anchors.length - 1)] ?? 0) & (1 << anchor)) !== 0;
  }

  candidates(anchor: number, appId: string): Candidate[] {
    const { fields } = this;
    return this.entriesUnder(anchor, appId).flatMap((at) => {
      const [kind, offset = 0, length] = [
        KINDS[fields[at + KIND] ?? 0] as FactKind,
        fields[at + OFFSET],
        fields[at + LENGTH],
      ];
      return length ? [{ kind, offset, length }] : [];
    });
  }

  private digestAt(at: number): string {
    return Buffer.from(this.fields.buffer, this.fields.byteOffset + (at + DIGEST) * 4, 12).toString("base64url");
  }

  private entriesOf(kind: Kind, digest: string, appId: string): number[] {
    if (this.entries === 0) return [];
    const [first = 0, second, third] = numbersOf(digest);
    const { fields } = this;
    return this.entriesUnder(first, appId).filter(
      (at) =>
        KINDS[fields[at + KIND] ?? 0] === kind &&
        fields[at + DIGEST + 1] === second &&
        fields[at + DIGEST + 2] === third,
    );
  }

  private entriesUnder(key: number, appId: string): number[] {
    const { fields } = this;
    const found: number[] = [];
    for (let entry = Atomics.load(this.buckets, key & (this.buckets.length - 1)); entry > 0; ) {
      const at = (entry - 1) * FIELDS;
      const scope = fields[at + SCOPE];
      if (entry <= this.entries && fields[at + KEY] === key && (!scope || scope === scopeOf(appId))) found.push(at);
      entry = fields[at + NEXT] ?? 0;
    }
    return found;
  }

  /** The bucket is written last, so that a reader never follows it to half an entry. */
  private link(entry: ArrayLike<number>): void {
    const [at, key] = [this.entries * FIELDS, entry[KEY] ?? 0];
    const bucket = key & (this.buckets.length - 1);
    this.fields.set(entry, at);
    this.fields[at + NEXT] = this.buckets[bucket] ?? 0;
    if (entry[LENGTH]) Atomics.or(this.anchors, (key >>> 5) & (this.anchors.length - 1), 1 << key);
    Atomics.store(this.buckets, bucket, ++this.entries);
  }

  /** Earlier views keep the old memory. */
  private grow(): void {
    const [old, count] = [this.fields, this.entries];
    this.memory = FactTable.allocate(this.buckets.length * 2);
    this.entries = 0;
    this.map();
    for (let at = 0; at < count * FIELDS; at += FIELDS) this.link(old.subarray(at, at + FIELDS));
  }
}
