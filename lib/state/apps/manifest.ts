const DIGEST_LENGTH = 16;
const DIGEST_BYTES = 12;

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

function sameDigest(a: Uint8Array, atA: number, b: Uint8Array, atB: number): boolean {
  for (let byte = 0; byte < DIGEST_BYTES; byte++) if (a[atA + byte] !== b[atB + byte]) return false;
  return true;
}

/** Leaves out the ids that both have at the same distance from the start, or from the end. */
function withoutAligned(before: Buffer, after: Buffer, from: "start" | "end"): [Buffer, Buffer] {
  const shared = Math.min(before.length, after.length);
  const [oldStart, newStart] = from === "start" ? [0, 0] : [before.length - shared, after.length - shared];
  const [old, next] = [[before.subarray(0, oldStart)], [after.subarray(0, newStart)]];
  let differing = 0;
  for (let at = 0; at <= shared; at += DIGEST_BYTES) {
    if (at < shared && !sameDigest(before, oldStart + at, after, newStart + at)) continue;
    if (differing < at) {
      old.push(before.subarray(oldStart + differing, oldStart + at));
      next.push(after.subarray(newStart + differing, newStart + at));
    }
    differing = at + DIGEST_BYTES;
  }
  return [
    Buffer.concat([...old, before.subarray(oldStart + shared)]),
    Buffer.concat([...next, after.subarray(newStart + shared)]),
  ];
}

/** The ids that only one of two manifests has: all that a diff needs to read. */
export function differingIds(before: Buffer, after: Buffer): { before: string[]; after: string[] } {
  // Both are in address order, so few ids are left to be decoded and looked up.
  const [old, next] = withoutAligned(...withoutAligned(before, after, "start"), "end");
  const [inBefore, inAfter] = [new Set(unpackDigests(old)), new Set(unpackDigests(next))];
  return {
    before: [...inBefore].filter((id) => !inAfter.has(id)),
    after: [...inAfter].filter((id) => !inBefore.has(id)),
  };
}
