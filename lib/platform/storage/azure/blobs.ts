/** Single requests about one blob. */
import { createHash } from "node:crypto";
import type { BlobClient, BlobGetPropertiesHeaders, BlobHTTPHeaders, CpkInfo } from "@azure/storage-blob";
import { collectBytes } from "@/lib/platform/process/large-bytes";
import { type AtRest, StorageError, UNVERSIONED } from "../port/storage";
import type { Attempt, Container } from "./container";
import { assertFromAzure, readFailure } from "./explain";
import { azureIdOf, isSnapshot } from "./history";
import type { Metadata } from "./lock-record";

export interface Blob {
  /** Azure's ETag, without quotes. It changes with the metadata too. */
  revision: string;
  /** In hex. A blob that was uploaded in blocks may have none. */
  md5?: string;
  versionId: string;
  size: number;
  modifiedAt: Date;
  leased: boolean;
  /** It may hold a SAS token, so it only ever goes back to Azure. */
  metadata: Metadata;
  headers: BlobHTTPHeaders;
  atRest: AtRest;
}

interface Encryption {
  customerProvidedKey?: CpkInfo;
  encryptionScope?: string;
}

const ACCOUNT_SCOPE = "$account-encryption-key";

export function bareEtag(etag = ""): string {
  return etag.replaceAll('"', "");
}

export function md5Of(bytes: Uint8Array): Buffer {
  return createHash("md5").update(bytes).digest();
}

export function hexOf(md5: Uint8Array | undefined): string | undefined {
  return md5?.length ? Buffer.from(md5).toString("hex") : undefined;
}

/** An address drops `.` and `..`, and Azure reads `\` as `/`, so such a key would reach another blob. */
function isAddressable(key: string): boolean {
  return key !== "" && !/(^|\/)\.\.?(\/|$)|\\/.test(key);
}

export function assertKey(key: string): void {
  if (key === "") throw new StorageError("unsupported", "A key cannot be empty. Give the state a name.");
  if (!isAddressable(key))
    throw new StorageError("unsupported", "A blob's name cannot hold a backslash, or a part that is only dots.");
}

/** How a blob that does not exist yet is encrypted. */
export function defaultAtRest({ settings: { customerKey, encryptionScope } }: Container): AtRest {
  if (customerKey) return { customerKey: "yes" };
  return encryptionScope ? { encryptionScope } : {};
}

export function encryptionFor({ settings: { customerKey } }: Container, atRest: AtRest): Encryption {
  if (!atRest.customerKey) return { encryptionScope: atRest.encryptionScope };
  if (!customerKey) throw new StorageError("misconfigured", "This blob needs its key. Set ARM_CUSTOMER_PROVIDED_KEY.");
  const encryptionKeySha256 = createHash("sha256").update(Buffer.from(customerKey, "base64")).digest("base64");
  return { customerProvidedKey: { encryptionKey: customerKey, encryptionKeySha256, encryptionAlgorithm: "AES256" } };
}

type Described = Omit<BlobGetPropertiesHeaders, "accessTier"> & { contentRange?: string; blobContentMD5?: Uint8Array };

function describe(answer: Described): Blob {
  assertFromAzure(answer.etag !== undefined && (answer.blobType ?? answer.versionId ?? answer.requestId) !== undefined);
  const { encryptionScope: scope, encryptionKeySha256, contentRange } = answer;
  const encryptionScope = scope === ACCOUNT_SCOPE ? undefined : scope;
  return {
    revision: bareEtag(answer.etag),
    md5: hexOf(contentRange ? answer.blobContentMD5 : answer.contentMD5),
    versionId: answer.versionId || UNVERSIONED,
    size: contentRange ? Number(contentRange.split("/")[1]) : (answer.contentLength ?? 0),
    modifiedAt: answer.lastModified ?? new Date(0),
    leased: answer.leaseStatus === "locked",
    metadata: answer.metadata ?? {},
    headers: { blobCacheControl: answer.cacheControl, blobContentDisposition: answer.contentDisposition },
    atRest: encryptionKeySha256 ? { customerKey: "yes" } : encryptionScope ? { encryptionScope } : {},
  };
}

/** Null if there is no such blob. One container may hold blobs with the customer's key and without it. */
async function reading<T>(
  container: Container,
  key: string,
  id: string | undefined,
  request: (blob: BlobClient, encryption: Encryption, attempt: Attempt) => Promise<T>,
): Promise<T | null> {
  if (!isAddressable(key) || id === "") return null;
  return container.call({ action: "read", key }, async (attempt) => {
    let blob = attempt.client.getBlobClient(key);
    if (id) blob = isSnapshot(id) ? blob.withSnapshot(azureIdOf(id)) : blob.withVersion(id);
    const withKey = container.settings.customerKey !== undefined;
    try {
      return await request(blob, withKey ? encryptionFor(container, defaultAtRest(container)) : {}, attempt).catch(
        (error: unknown) => {
          if (readFailure(error).code !== "BlobDoesNotUseCustomerSpecifiedEncryption") throw error;
          return request(blob, {}, attempt);
        },
      );
    } catch (error) {
      const { code } = readFailure(error);
      if (code === "BlobNotFound" || (id && code === "InvalidQueryParameterValue")) return null;
      throw error;
    }
  });
}

/** Of the blob as it is now, or of a version or snapshot. */
export function inspect(container: Container, key: string, id?: string): Promise<Blob | null> {
  return reading(container, key, id, async (blob, encryption, { abortSignal }) =>
    describe(await blob.getProperties({ ...encryption, abortSignal })),
  );
}

/** Null unless the blob is leased under this id. */
export function inspectLeased(container: Container, key: string, leaseId: string): Promise<Blob | null> {
  return reading(container, key, undefined, async (blob, encryption, { abortSignal }) => {
    try {
      const found = describe(await blob.getProperties({ ...encryption, conditions: { leaseId }, abortSignal }));
      return found.leased ? found : null;
    } catch (error) {
      if (readFailure(error).status === 412) return null;
      throw error;
    }
  });
}

export function download(
  container: Container,
  key: string,
  id?: string,
  firstBytes?: number,
): Promise<(Blob & { bytes: Buffer }) | null> {
  return reading(container, key, id, async (blob, encryption, { abortSignal, allow }) => {
    const options = { ...encryption, abortSignal, maxRetryRequests: 0 };
    const answer = await blob.download(0, firstBytes, options).catch((error: unknown) => {
      // An empty blob has no first byte.
      if (readFailure(error).status === 416) return blob.download(0, undefined, options);
      throw error;
    });
    const found = describe(answer);
    allow(answer.contentLength ?? 0);
    const bytes = await collectBytes((answer.readableStreamBody ?? []) as AsyncIterable<Buffer>, answer.contentLength);
    if (bytes.length < Math.min(found.size, firstBytes ?? found.size))
      throw Object.assign(new Error("The answer was cut short."), { code: "ERR_STREAM_PREMATURE_CLOSE" });
    return { ...found, bytes: bytes.subarray(0, firstBytes) };
  });
}
