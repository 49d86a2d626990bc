/** The narrow interface between Statehouse and wherever state is kept. Keys are whole keys, prefix included. */

/** The current object at a key. */
export interface Head {
  key: string;
  etag: string;
  size: number;
  storedAt: Date;
  /** Set where etag and time would not agree between the two listings. */
  stamp?: string;
}

/** One entry in a key's history. */
export interface StoredVersion {
  key: string;
  versionId: string;
  /** A delete marker. It has an empty etag and no size. */
  deleted: boolean;
  /** A marker that the store does not list: the version below it ended, and no listed one began. */
  inferred?: true;
  etag: string;
  size: number;
  storedAt: Date;
  /** Of the newest entry, as in `Head`. */
  stamp?: string;
  /** How many entries of the store's own listing it stands for, if not one. */
  folded?: number;
  /** It is listed in a class that must be restored to be read. It may have been. */
  cold?: true;
}

/** The version id where the store keeps no versions. It is reused, so it names no content. */
export const UNVERSIONED = "null";

/** Changes with every write, even of the same bytes. Whole seconds, as some stores round in one listing only. */
export function stampOf(entry: Head | StoredVersion | undefined): string | null {
  if (!entry || ("deleted" in entry && entry.deleted)) return null;
  return entry.stamp ?? `${entry.etag} ${Math.floor(entry.storedAt.getTime() / 1000)}`;
}

/** An object's encryption at rest. Only the store that gave it understands it. */
export type AtRest = Readonly<Record<string, string>>;

export interface StoredObject {
  bytes: Uint8Array;
  versionId: string;
  etag: string;
  /** Of the whole object, even when only its start was read. */
  size: number;
  storedAt: Date;
  atRest: AtRest;
  /** It is stored compressed, so a listing gives another size. */
  inflated?: true;
}

/** A generous bound on how far apart a store may date the end of one version and the start of the next. */
export const SAME_MOMENT_MS = 500;

export interface GetOptions {
  versionId?: string;
  /** Reads only the start. With 0, a store may answer even for an archived version. */
  firstBytes?: number;
}

export interface PutOptions {
  /** Fails with `precondition-failed` unless the key is absent or deleted, or its head has this etag. */
  condition?: "absent" | { etag: string };
  atRest?: AtRest;
}

/** `unknown` when the credentials may not ask. With `snapshots`, only writers that take one keep what they replace. */
export type Versioning = "enabled" | "snapshots" | "suspended" | "off" | "unsupported" | "unknown";

export interface Storage {
  /** For people: `s3://bucket`, or the folder. */
  readonly location: string;
  /** Etags name content, and repeats of it in a row are one version, whose id and time may differ between listings. */
  readonly foldsRepeats?: true;
  /** The store itself lists a key's versions newest first, so that a short page of them costs little. */
  readonly listsNewestFirst?: true;
  /** Live keys, page by page. */
  listHeads(prefix: string): AsyncIterable<Head[]>;
  /** Page by page, grouped by key, newest first within a key, delete markers in their true places. */
  listVersions(prefix: string, pageSize?: number): AsyncIterable<StoredVersion[]>;
  /** Null when the key or version does not exist. A short body is an error, never a result. */
  get(key: string, options?: GetOptions): Promise<StoredObject | null>;
  /** Durable once it resolves. */
  put(key: string, bytes: Uint8Array, options?: PutOptions): Promise<{ versionId: string; etag: string }>;
  /** Throws `forbidden` if a put here would be refused. It stores nothing. Absent where there are no permissions. */
  rehearsePut?(key: string, atRest?: AtRest): Promise<void>;
  /** Leaves a delete marker. No stored version is ever removed. */
  delete(key: string): Promise<void>;
  versioning(): Promise<Versioning>;
  /** These two are present where an unversioned store gives version ids too. The second may write a probe. */
  versioningShownBy?(entries: readonly StoredVersion[]): Versioning;
  keepsReplaced?(): Promise<boolean>;
  close(): void;
}

export type StorageFault =
  | "precondition-failed"
  | "forbidden"
  /** A wrong endpoint, region, certificate, key or bucket. */
  | "misconfigured"
  /** The store cannot do this at all, such as listing versions. */
  | "unsupported"
  /** This version is in cold storage, or its key is disabled or gone. Others may be readable. The message has the remedy. */
  | "archived"
  /** A time-out, reset or 5xx. The same call may work later. */
  | "unavailable";

/** The message names the cause and the fix, and holds no credential. */
export class StorageError extends Error {
  override readonly name = "StorageError";
  readonly fault: StorageFault;

  constructor(fault: StorageFault, message: string, options?: ErrorOptions) {
    super(message, options);
    this.fault = fault;
  }
}

/** By name, because the command and the web app are separate bundles with a class each. */
export function isStorageError(error: unknown, fault?: StorageFault): error is StorageError {
  if (!(error instanceof Error) || error.name !== "StorageError") return false;
  return fault === undefined || (error as StorageError).fault === fault;
}
