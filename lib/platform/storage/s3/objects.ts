import type { GetObjectCommandOutput, PutObjectCommandInput, ServerSideEncryption } from "@aws-sdk/client-s3";
import type { AtRest } from "../port/storage";

export function bareEtag(etag: string | undefined): string {
  return (etag ?? "").replace(/^W\//, "").replaceAll('"', "");
}

export function readAtRest(output: GetObjectCommandOutput): AtRest {
  return {
    ...(output.ServerSideEncryption && { algorithm: output.ServerSideEncryption }),
    ...(output.SSEKMSKeyId && { kmsKeyId: output.SSEKMSKeyId }),
    ...(output.BucketKeyEnabled !== undefined && { bucketKey: String(output.BucketKeyEnabled) }),
  };
}

export function atRestInput({ algorithm, kmsKeyId, bucketKey }: AtRest = {}): Partial<PutObjectCommandInput> {
  return {
    ServerSideEncryption: algorithm as ServerSideEncryption | undefined,
    SSEKMSKeyId: kmsKeyId,
    BucketKeyEnabled: bucketKey === undefined ? undefined : bucketKey === "true",
  };
}

/** How many bytes the answer's headers promise. Undefined if they do not say. */
export function promisedBytes({ ContentRange, ContentLength }: GetObjectCommandOutput): number | undefined {
  const [, first, last] = /(\d+)-(\d+)/.exec(ContentRange ?? "") ?? [];
  return last === undefined ? ContentLength : Number(last) - Number(first) + 1;
}

export function wholeSize(output: GetObjectCommandOutput, received: number): number {
  const total = output.ContentRange?.match(/\/(\d+)$/)?.[1];
  return total === undefined ? received : Number(total);
}
