import { createHash, randomUUID } from "node:crypto";
import {
  DeleteObjectCommand,
  GetBucketVersioningCommand,
  GetObjectCommand,
  type GetObjectCommandOutput,
  ListObjectsV2Command,
  ListObjectVersionsCommand,
  PutObjectCommand,
  type S3Client,
} from "@aws-sdk/client-s3";
import { assertCondition, conditionFailed } from "../port/condition";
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
import { assertFromS3, createClient, cutShort, rawBody, sendHeadersFirst } from "./client";
import { DEFAULT_PATIENCE, type Patience } from "./connection";
import { type Failure, readFailure } from "./failure";
import { interleave } from "./interleave";
import { atRestInput, bareEtag, promisedBytes, readAtRest, wholeSize } from "./objects";
import { withRetries } from "./retry";
import type { S3Settings } from "./settings";

/** User metadata that tells our write from another of the same bytes. */
const WRITE_ID = "statehouse-write";

type Written = Awaited<ReturnType<Storage["put"]>>;

export class S3Storage implements Storage {
  readonly location: string;
  readonly #settings: S3Settings;
  readonly #patience: Patience;
  #opened: S3Client | undefined;

  constructor(settings: S3Settings, patience: Partial<Patience> = {}) {
    this.location = `s3://${settings.bucket}`;
    this.#settings = settings;
    this.#patience = { ...DEFAULT_PATIENCE, ...patience };
  }

  async *listHeads(prefix: string): AsyncIterable<Head[]> {
    let token: string | undefined;
    do {
      const input = { Bucket: this.#settings.bucket, Prefix: prefix, ContinuationToken: token };
      const page = await this.#call("s3:ListBucket", undefined, async () => {
        const output = await this.#client.send(new ListObjectsV2Command(input));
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

  async *listVersions(prefix: string): AsyncIterable<StoredVersion[]> {
    let markers: { KeyMarker?: string; VersionIdMarker?: string } = {};
    for (;;) {
      const input = { Bucket: this.#settings.bucket, Prefix: prefix, ...markers };
      const page = await this.#call("s3:ListBucketVersions", undefined, async () => {
        const output = await this.#client.send(new ListObjectVersionsCommand(input));
        // A server that ignores `?versions` answers with a plain listing.
        if (rawBody(output).includes("<ListBucketResult")) throw this.#noVersionListing();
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
    const output = await this.#read(key, options);
    if (output === null) return null;
    const body = rawBody(output);
    return {
      bytes: body.subarray(0, options.firstBytes),
      versionId: output.VersionId || "null",
      etag: bareEtag(output.ETag),
      size: wholeSize(output, body.length),
      storedAt: output.LastModified ?? new Date(0),
      atRest: readAtRest(output),
    };
  }

  async put(key: string, bytes: Uint8Array, { condition, atRest }: PutOptions = {}): Promise<Written> {
    this.#assertKey(key);
    const writeId = randomUUID();
    const input = {
      Bucket: this.#settings.bucket,
      Key: key,
      Body: bytes,
      ContentType: "application/json",
      ContentMD5: createHash("md5").update(bytes).digest("base64"),
      Metadata: { [WRITE_ID]: writeId },
      IfNoneMatch: condition === "absent" ? "*" : undefined,
      IfMatch: typeof condition === "object" ? `"${condition.etag}"` : undefined,
      ...atRestInput(atRest),
    };
    return this.#call("s3:PutObject", key, async (isRetry) => {
      // An attempt that got no answer may have landed. And MinIO ignores If-Match on a missing or deleted key.
      if (isRetry || typeof condition === "object") {
        const head = await this.#read(key, { firstBytes: 1 });
        if (head?.Metadata?.[WRITE_ID] === writeId) return written(head);
        assertCondition(key, condition, head === null ? undefined : bareEtag(head.ETag));
      }
      const command = new PutObjectCommand(input);
      if (isRetry) sendHeadersFirst(command, bytes);
      try {
        const output = await this.#client.send(command);
        assertFromS3(output.ETag !== undefined);
        return written(output);
      } catch (error) {
        const { status, name } = readFailure(error);
        if (condition === undefined || (status !== 412 && name !== "NoSuchKey")) throw error;
        // The earlier attempt may have landed only just now.
        const head = isRetry ? await this.#read(key, { firstBytes: 1 }) : null;
        if (head?.Metadata?.[WRITE_ID] === writeId) return written(head);
        throw conditionFailed(key, condition);
      }
    });
  }

  /** A server checks the permission first, and then refuses the body for its wrong checksum. */
  async rehearsePut(key: string, atRest?: AtRest): Promise<void> {
    this.#assertKey(key);
    const input = {
      Bucket: this.#settings.bucket,
      Key: key,
      Body: "{}",
      ContentMD5: createHash("md5").digest("base64"),
      IfNoneMatch: "*",
      ...atRestInput(atRest),
    };
    const stored = await this.#call("s3:PutObject", key, () =>
      this.#client.send(new PutObjectCommand(input)).catch((error: unknown) => {
        const { status } = readFailure(error);
        if (status !== 400 && status !== 412) throw error;
      }),
    );
    // Only a server that ignores checksums gets here.
    if (stored) await this.delete(key);
  }

  async delete(key: string): Promise<void> {
    this.#assertKey(key);
    const input = { Bucket: this.#settings.bucket, Key: key };
    const before = await this.#read(key, { firstBytes: 1 });
    if (before === null) return;
    await this.#call("s3:DeleteObject", key, async (isRetry) => {
      // If an unanswered attempt landed, the key may by now hold someone else's object, such as their lock.
      if (isRetry) {
        const head = await this.#read(key, { firstBytes: 1 });
        if (head === null || head.VersionId !== before.VersionId || head.ETag !== before.ETag) return;
      }
      await this.#client.send(new DeleteObjectCommand(input));
    });
  }

  async versioning(): Promise<Versioning> {
    try {
      return await this.#call("s3:GetBucketVersioning", undefined, async () => {
        const output = await this.#client.send(new GetBucketVersioningCommand({ Bucket: this.#settings.bucket }));
        assertFromS3(/Versioning|ListBucket/.test(rawBody(output).toString()));
        if (output.Status === "Enabled") return "enabled";
        return output.Status === "Suspended" ? "suspended" : "off";
      });
    } catch (error) {
      if (isStorageError(error, "forbidden") || isStorageError(error, "unsupported")) return "unknown";
      throw error;
    }
  }

  close(): void {
    this.#opened?.destroy();
    this.#opened = undefined;
  }

  get #client(): S3Client {
    this.#opened ??= createClient(this.#settings, this.#patience);
    return this.#opened;
  }

  /** Also stands in for HEAD, whose errors have no body to tell a missing key from a missing bucket. */
  async #read(key: string, { versionId, firstBytes }: GetOptions): Promise<GetObjectCommandOutput | null> {
    if (key === "" || versionId === "") return null;
    const input = { Bucket: this.#settings.bucket, Key: key, VersionId: versionId };
    const range = firstBytes === undefined ? undefined : `bytes=0-${Math.max(firstBytes, 1) - 1}`;
    return this.#call(versionId === undefined ? "s3:GetObject" : "s3:GetObjectVersion", key, async () => {
      try {
        const output = await this.#client.send(new GetObjectCommand({ ...input, Range: range })).catch((error) => {
          // An empty object has no first byte.
          if (readFailure(error).status === 416) return this.#client.send(new GetObjectCommand(input));
          throw error;
        });
        assertFromS3(output.ETag !== undefined);
        const expected = promisedBytes(output) ?? (range ? 0 : await this.#sizeOf(key, versionId, output));
        if (rawBody(output).length < expected) throw cutShort();
        return output;
      } catch (error) {
        if (meansMissing(readFailure(error), versionId)) return null;
        throw error;
      }
    });
  }

  /** For a body that came with no length, as some proxies send it. The answer to a range gives the whole size. */
  async #sizeOf(key: string, versionId: string | undefined, { ETag }: GetObjectCommandOutput): Promise<number> {
    const start = await this.#read(key, { versionId, firstBytes: 1 });
    // If it has been replaced in between, the body cannot be checked.
    if (!start || bareEtag(start.ETag) !== bareEtag(ETag)) throw cutShort();
    return wholeSize(start, rawBody(start).length);
  }

  #call<T>(action: string, key: string | undefined, request: (isRetry: boolean) => Promise<T>): Promise<T> {
    const { bucket, region, endpoint, inConfigFile } = this.#settings;
    const resource = key === undefined ? this.location : `${this.location}/${key}`;
    const call = { service: "S3", action, resource, container: bucket, region, endpoint, inConfigFile } as const;
    return withRetries(call, this.#patience, request);
  }

  /** Without a key, the request would address the bucket itself. */
  #assertKey(key: string): void {
    if (key === "") throw new StorageError("unsupported", "A key cannot be empty. Give the state a name.");
  }

  #noVersionListing(): StorageError {
    const message = `The server of ${this.location} cannot list versions. Use one with versioning to see history.`;
    return new StorageError("unsupported", message);
  }

  #brokenPaging(): StorageError {
    const message = `The server of ${this.location} cut a listing short and did not say where it goes on. Upgrade it.`;
    return new StorageError("unsupported", message);
  }
}

function written(output: { VersionId?: string; ETag?: string }): Written {
  return { versionId: output.VersionId || "null", etag: bareEtag(output.ETag) };
}

function meansMissing({ name, text }: Failure, versionId: string | undefined): boolean {
  if (name === "NoSuchKey" || name === "NoSuchVersion") return true;
  if (versionId === undefined) return false;
  // The id of a delete marker, or a malformed one.
  if (name === "InvalidArgument") return /version/i.test(text);
  return name === "MethodNotAllowed" || name === "XMinioInvalidResourceName";
}
