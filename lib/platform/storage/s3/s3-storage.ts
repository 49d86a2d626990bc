import {
  DeleteObjectCommand,
  GetBucketVersioningCommand,
  ListObjectsV2Command,
  ListObjectVersionsCommand,
} from "@aws-sdk/client-s3";
import {
  type AtRest,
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
import { Bucket } from "./bucket";
import { assertFromS3, rawBody } from "./client";
import { DEFAULT_PATIENCE, type Patience } from "./connection";
import { readFailure } from "./failure";
import { interleave } from "./interleave";
import { bareEtag, storedObject, wholeSize } from "./objects";
import type { S3Settings } from "./settings";
import { Writer, type Written } from "./writer";

export class S3Storage implements Storage {
  readonly location: string;
  readonly listsNewestFirst = true;
  readonly writer: Writer;
  readonly #bucket: Bucket;
  readonly #name: string;
  /** The last listing of versions was refused as something that the store cannot do. */
  #lacksVersions = false;

  constructor(settings: S3Settings, patience: Partial<Patience> = {}) {
    this.#bucket = new Bucket(settings, { ...DEFAULT_PATIENCE, ...patience });
    this.#name = settings.bucket;
    this.location = this.#bucket.location;
    this.writer = new Writer(this.#bucket);
  }

  async *listHeads(prefix: string): AsyncIterable<Head[]> {
    let token: string | undefined;
    do {
      const input = { Bucket: this.#name, Prefix: prefix, ContinuationToken: token };
      const page = await this.#bucket.call("s3:ListBucket", {}, async () => {
        const output = await this.#bucket.client.send(new ListObjectsV2Command(input));
        assertFromS3(rawBody(output).includes("ListBucket"));
        return output;
      });
      token = page.IsTruncated ? page.NextContinuationToken : undefined;
      if (page.IsTruncated && (!token || token === input.ContinuationToken)) throw this.#brokenPaging();
      yield (page.Contents ?? []).map((item) => ({
        key: item.Key ?? "",
        etag: bareEtag(item.ETag),
        size: item.Size ?? 0,
        storedAt: item.LastModified ?? new Date(0),
      }));
    } while (token !== undefined);
  }

  async *listVersions(prefix: string, pageSize?: number): AsyncIterable<StoredVersion[]> {
    let markers: { KeyMarker?: string; VersionIdMarker?: string } = {};
    for (;;) {
      const input = { Bucket: this.#name, Prefix: prefix, MaxKeys: pageSize, ...markers };
      const page = await this.#bucket.call("s3:ListBucketVersions", {}, async () => {
        const output = await this.#bucket.client.send(new ListObjectVersionsCommand(input)).catch((error: unknown) => {
          if (readFailure(error).status !== 501) throw error;
        });
        // A server that ignores `?versions` answers with a plain listing.
        this.#lacksVersions = !output || rawBody(output).includes("<ListBucketResult");
        if (!output || this.#lacksVersions) throw this.#noVersionListing();
        assertFromS3(/<List\w*Versions/.test(rawBody(output).toString("utf8", 0, 500)));
        return output;
      });
      yield interleave(page.Versions ?? [], page.DeleteMarkers ?? [], rawBody(page).toString());
      if (!page.IsTruncated) return;
      // With the key marker alone, the rest of that key's versions would be skipped.
      markers = { KeyMarker: page.NextKeyMarker, VersionIdMarker: page.NextVersionIdMarker || undefined };
      const repeats = markers.KeyMarker === input.KeyMarker && markers.VersionIdMarker === input.VersionIdMarker;
      if (!markers.KeyMarker || repeats) throw this.#brokenPaging();
    }
  }

  async get(key: string, options: GetOptions = {}): Promise<StoredObject | null> {
    if (options.firstBytes === 0) {
      const described = await this.#bucket.describe(key, options.versionId);
      return described && storedObject(described, Buffer.alloc(0));
    }
    const output = await this.#bucket.read(key, options);
    if (output === null) return null;
    const body = rawBody(output);
    return storedObject({ ...output, size: wholeSize(output, body.length) }, body.subarray(0, options.firstBytes));
  }

  async put(key: string, bytes: Uint8Array, options: PutOptions = {}): Promise<Written> {
    this.#assertKey(key);
    return this.writer.put(key, bytes, options);
  }

  async rehearsePut(key: string, atRest?: AtRest): Promise<void> {
    await this.refusesDamagedPut(key, atRest);
  }

  /** False where that cannot be tried, since a store that ignores the condition too would lose what is there. */
  async refusesDamagedPut(key: string, atRest?: AtRest): Promise<boolean> {
    this.#assertKey(key);
    if (!this.writer.excludes && (await this.#bucket.describe(key))) return false;
    if ((await this.writer.rehearse(key, atRest)) !== 200) return true;
    await this.delete(key);
    return false;
  }

  async delete(key: string): Promise<void> {
    this.#assertKey(key);
    const input = { Bucket: this.#name, Key: key };
    const before = await this.#bucket.describe(key);
    if (before === null) return;
    await this.#bucket.call("s3:DeleteObject", { key }, async (isRetry) => {
      // If an unanswered attempt landed, the key may by now hold someone else's object, such as their lock.
      if (isRetry) {
        const head = await this.#bucket.describe(key);
        if (head === null || head.VersionId !== before.VersionId || head.ETag !== before.ETag) return;
      }
      await this.#bucket.client.send(new DeleteObjectCommand(input));
    });
  }

  /** For a key that holds nothing, in a bucket that keeps no versions. Throws `forbidden` as a real delete would. */
  async rehearseDelete(key: string): Promise<void> {
    this.#assertKey(key);
    const command = new DeleteObjectCommand({ Bucket: this.#name, Key: key });
    await this.#bucket.call("s3:DeleteObject", { key }, () => this.#bucket.client.send(command));
  }

  async versioning(): Promise<Versioning> {
    try {
      return await this.#bucket.call("s3:GetBucketVersioning", {}, async () => {
        const output = await this.#bucket.client.send(new GetBucketVersioningCommand({ Bucket: this.#name }));
        assertFromS3(/Versioning|ListBucket/.test(rawBody(output).toString()));
        if (output.Status === "Enabled") return "enabled";
        if (output.Status === "Suspended") return "suspended";
        return this.#lacksVersions ? "unsupported" : "off";
      });
    } catch (error) {
      if (isStorageError(error, "forbidden") || isStorageError(error, "unsupported"))
        return this.#lacksVersions ? "unsupported" : "unknown";
      throw error;
    }
  }

  close(): void {
    this.#bucket.close();
  }

  /** Without a key, the request would address the bucket itself. */
  #assertKey(key: string): void {
    if (key === "") throw new StorageError("unsupported", "A key cannot be empty. Give the state a name.");
  }

  #noVersionListing(): StorageError {
    const message = `The server of ${this.location} keeps no versions.`;
    return new StorageError("unsupported", message);
  }

  #brokenPaging(): StorageError {
    const message = `The server of ${this.location} cut a listing short and did not say where it goes on. Upgrade it.`;
    return new StorageError("unsupported", message);
  }
}
