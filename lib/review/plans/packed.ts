/** Plans as stored: compressed JSON in parts, so that a huge one is never one string or one long parse. */
import { promisify } from "node:util";
import { brotliCompressSync, brotliDecompress, brotliDecompressSync, constants } from "node:zlib";
import type { Plan } from "@/lib/core/terraform/model";
import { inBatches } from "@/lib/platform/db/columns";

export const CHANGES_PER_PART = 250;
const LENGTH_BYTES = 4;
/** As quick as gzip at this quality, and it finds the repeats between modules, which lie too far apart for gzip. */
const COMPRESSING = { params: { [constants.BROTLI_PARAM_QUALITY]: 3, [constants.BROTLI_PARAM_LGWIN]: 20 } };
/** Room for a usual part, so that inflating it takes one turn of the event loop. */
const INFLATING = { chunkSize: 1 << 19 };

export function packParts(values: Iterable<unknown>): Uint8Array {
  const pieces: Buffer[] = [];
  for (const value of values) {
    const packed = brotliCompressSync(JSON.stringify(value), COMPRESSING);
    const length = Buffer.alloc(LENGTH_BYTES);
    length.writeUInt32BE(packed.length);
    pieces.push(length, packed);
  }
  return new Uint8Array(Buffer.concat(pieces));
}

export function partsOf(packed: Uint8Array): Uint8Array[] {
  const view = new DataView(packed.buffer, packed.byteOffset, packed.byteLength);
  const parts: Uint8Array[] = [];
  for (let at = 0; at < packed.length; ) {
    const start = at + LENGTH_BYTES;
    at = start + view.getUint32(at);
    parts.push(packed.subarray(start, at));
  }
  return parts;
}

export function readPart<T>(part: Uint8Array): T {
  return JSON.parse(brotliDecompressSync(part).toString()) as T;
}

/** Off the calling thread. */
export function inflatePart(part: Uint8Array): Promise<Buffer> {
  return promisify(brotliDecompress)(part, INFLATING);
}

/** The first part is everything but the changes. */
export function packPlan({ changes, ...rest }: Plan): Uint8Array {
  return packParts([rest, ...inBatches(changes, CHANGES_PER_PART)]);
}

export function unpackPlan(packed: Uint8Array): Plan {
  const [rest, ...changes] = partsOf(packed).map(readPart);
  return { ...(rest as Plan), changes: (changes as Plan["changes"][]).flat() };
}
