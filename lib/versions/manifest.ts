const DIGEST_LENGTH = 16;

/** A digest is 12 bytes in base64url with no padding, so a run of them decodes as one string. */
export function packDigests(digests: readonly string[]): Buffer {
  return Buffer.from(digests.join(""), "base64url");
}

export function unpackDigests(packed: Uint8Array): string[] {
  const text = Buffer.from(packed.buffer, packed.byteOffset, packed.byteLength).toString("base64url");
  return Array.from({ length: text.length / DIGEST_LENGTH }, (_, index) =>
    text.slice(index * DIGEST_LENGTH, (index + 1) * DIGEST_LENGTH),
  );
}

/** The ids that only one of two manifests has: all that a diff needs to read. */
export function differingIds(
  before: readonly string[],
  after: readonly string[],
): { before: string[]; after: string[] } {
  const [inBefore, inAfter] = [new Set(before), new Set(after)];
  return { before: before.filter((id) => !inAfter.has(id)), after: after.filter((id) => !inBefore.has(id)) };
}
