import { createHash } from "node:crypto";
import { readFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import { LRUCache } from "lru-cache";
import pLimit from "p-limit";
import { assertCondition } from "../port/condition";
import { compareKeys } from "../port/key-order";
import {
  type GetOptions,
  type Head,
  isStorageError,
  type PutOptions,
  type Storage,
  StorageError,
  type StoredObject,
  type StoredVersion,
  type Versioning,
} from "../port/storage";
import { createOnce, errorCode, makeDirectory, namesIn, sweepDrafts } from "./durable-files";
import { encodeVersion, readBytes, readFacts, sequenceOf, type VersionFacts, versionIdOf } from "./version-file";

const PAGE_SIZE = 1000;
const KEY_FILE = "key";

type Written = Awaited<ReturnType<Storage["put"]>>;

interface Numbered {
  key: string;
  sequence: number;
}

/**
 * `objects/<SHA-256 of the key>/` holds the key's text in `key`, and its versions in `1`, `2` and so on.
 * No file changes once it exists. A writer claims the next number, and looks again if another took it first.
 */
export class FolderStorage implements Storage {
  readonly location: string;
  readonly listsNewestFirst = true;
  readonly #now: () => Date;
  readonly #objects: string;
  readonly #staging: string;
  readonly #keyOfFolder = new Map<string, string>();
  readonly #listedFacts = new LRUCache<string, VersionFacts>({ max: 100_000 });
  readonly #fewAtOnce = pLimit(32);
  #prepared = false;

  constructor(directory: string, now: () => Date = () => new Date()) {
    this.location = resolve(directory);
    this.#now = now;
    this.#objects = join(this.location, "objects");
    this.#staging = join(this.location, "staging");
  }

  async *listHeads(prefix: string): AsyncIterable<Head[]> {
    for (const keys of pages(await this.#explained(() => this.#keys(prefix)))) {
      const newest = await this.#describe(await this.#versionsOf(keys, 1));
      yield newest
        .filter((version) => !version.deleted)
        .map(({ key, etag, size, storedAt }) => ({ key, etag, size, storedAt }));
    }
  }

  async *listVersions(prefix: string, pageSize?: number): AsyncIterable<StoredVersion[]> {
    for (const keys of pages(await this.#explained(() => this.#keys(prefix))))
      for (const page of pages(await this.#versionsOf(keys), pageSize)) yield await this.#describe(page);
  }

  get(key: string, { versionId, firstBytes }: GetOptions = {}): Promise<StoredObject | null> {
    return this.#explained(async () => {
      const folder = this.#folderOf(key);
      const sequence = versionId === undefined ? (await sequencesIn(folder))[0] : sequenceOf(versionId);
      if (sequence === undefined) return null;
      const path = join(folder, String(sequence));
      try {
        const { deleted, ...facts } = await readFacts(path, sequence);
        if (deleted || (versionId !== undefined && versionId !== facts.versionId)) return null;
        return { ...facts, bytes: await readBytes(path, sequence, firstBytes), atRest: {} };
      } catch (error) {
        if (errorCode(error) === "ENOENT") return null;
        throw error;
      }
    });
  }

  put(key: string, bytes: Uint8Array, { condition }: PutOptions = {}): Promise<Written> {
    return this.#explained(async () => {
      if (key === "") throw new StorageError("unsupported", "A key cannot be empty. Give the state a name.");
      for (;;) {
        const { next, etag } = await this.#top(key);
        assertCondition(key, condition, etag);
        const written = await this.#append(key, next, bytes);
        if (written !== null) return written;
      }
    });
  }

  delete(key: string): Promise<void> {
    return this.#explained(async () => {
      for (;;) {
        const { next, etag } = await this.#top(key);
        if (etag === undefined || (await this.#append(key, next, null)) !== null) return;
      }
    });
  }

  async versioning(): Promise<Versioning> {
    return "enabled";
  }

  close(): void {
    this.#keyOfFolder.clear();
    this.#listedFacts.clear();
  }

  #folderOf(key: string): string {
    return join(this.#objects, createHash("sha256").update(key).digest("hex"));
  }

  async #top(key: string): Promise<{ next: number; etag: string | undefined }> {
    const folder = this.#folderOf(key);
    const [sequence] = await sequencesIn(folder);
    if (sequence === undefined) return { next: 1, etag: undefined };
    const { deleted, etag } = await readFacts(join(folder, String(sequence)), sequence);
    return { next: sequence + 1, etag: deleted ? undefined : etag };
  }

  /** Null when another writer took the number. */
  async #append(key: string, sequence: number, bytes: Uint8Array | null): Promise<Written | null> {
    const folder = this.#folderOf(key);
    if (!this.#prepared) {
      await makeDirectory(this.#staging);
      await sweepDrafts(this.#staging);
      this.#prepared = true;
    }
    if (sequence === 1) {
      await makeDirectory(folder);
      await createOnce(join(folder, KEY_FILE), [Buffer.from(key)], this.#staging);
    }
    const { parts, etag } = encodeVersion(bytes, this.#now());
    const created = await createOnce(join(folder, String(sequence)), parts, this.#staging);
    return created ? { versionId: versionIdOf(sequence, etag), etag } : null;
  }

  async #keys(prefix: string): Promise<string[]> {
    const folders = (await namesIn(this.#objects)).filter((name) => /^[0-9a-f]{64}$/.test(name));
    const unread = folders.filter((name) => !this.#keyOfFolder.has(name));
    await this.#fewAtOnce.map(unread, async (name) => {
      try {
        this.#keyOfFolder.set(name, await readFile(join(this.#objects, name, KEY_FILE), "utf8"));
      } catch (error) {
        // Its first write has not finished.
        if (errorCode(error) !== "ENOENT") throw error;
      }
    });
    return folders
      .flatMap((name) => this.#keyOfFolder.get(name) ?? [])
      .filter((key) => key.startsWith(prefix))
      .sort(compareKeys);
  }

  async #versionsOf(keys: string[], limit?: number): Promise<Numbered[]> {
    const numbered = async (key: string): Promise<Numbered[]> =>
      (await sequencesIn(this.#folderOf(key))).slice(0, limit).map((sequence) => ({ key, sequence }));
    return (await this.#explained(() => this.#fewAtOnce.map(keys, numbered))).flat();
  }

  #describe(versions: Numbered[]): Promise<StoredVersion[]> {
    const describe = async ({ key, sequence }: Numbered): Promise<StoredVersion> => {
      const name = `${sequence} ${key}`;
      const facts =
        this.#listedFacts.get(name) ??
        (await this.#fewAtOnce(() => readFacts(join(this.#folderOf(key), String(sequence)), sequence)));
      this.#listedFacts.set(name, facts);
      return { key, ...facts };
    };
    return this.#explained(() => Promise.all(versions.map(describe)));
  }

  async #explained<T>(work: () => Promise<T>): Promise<T> {
    try {
      return await work();
    } catch (error) {
      throw isStorageError(error) ? error : explainDiskError(error, this.location);
    }
  }
}

/** Newest first. */
async function sequencesIn(folder: string): Promise<number[]> {
  const numbered = (await namesIn(folder)).filter((name) => /^[1-9]\d*$/.test(name));
  return numbered.map(Number).sort((a, b) => b - a);
}

function* pages<T>(items: T[], size = PAGE_SIZE): Iterable<T[]> {
  for (let start = 0; start < items.length; start += size) yield items.slice(start, start + size);
}

function explainDiskError(cause: unknown, folder: string): StorageError {
  const code = errorCode(cause) ?? "unknown error";
  if (["EACCES", "EPERM", "EROFS", "ENOTSUP"].includes(code)) {
    const fix = "Give this user access, or set STATEHOUSE_DATA_DIR to a writable folder on a disk with hard links.";
    return new StorageError("forbidden", `The folder ${folder} cannot be used (${code}). ${fix}`, { cause });
  }
  if (code === "ENOTDIR" || code === "EEXIST") {
    return new StorageError("misconfigured", `${folder} is not a folder. Check STATEHOUSE_DATA_DIR.`, { cause });
  }
  const fix = code === "ENOSPC" || code === "EDQUOT" ? "Free some space on its disk." : "Check its disk and try again.";
  return new StorageError("unavailable", `The folder ${folder} could not be read or written (${code}). ${fix}`, {
    cause,
  });
}
