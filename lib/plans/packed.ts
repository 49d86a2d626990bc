/** Plans and their diffs as stored: compressed JSON in parts, so that a huge one is never one string or one long parse. */
import { promisify } from "node:util";
import { deflateRawSync, inflateRaw, inflateRawSync } from "node:zlib";

const CHANGES_PER_PART = 250;
const LENGTH_BYTES = 4;
/** Room for a usual part, so that inflating it takes one turn of the event loop. */
const INFLATING = { chunkSize: 1 << 20 };

interface WithChanges {
  changes: unknown[];
}

function packPart(value: unknown): Buffer {
  const packed = deflateRawSync(JSON.stringify(value), { level: 3 });
  const length = Buffer.alloc(LENGTH_BYTES);
  length.writeUInt32BE(packed.length);
  return Buffer.concat([length, packed]);
}

/** The first part is everything but the changes. */
export function pack({ changes, ...rest }: WithChanges): Uint8Array {
  const parts = [packPart(rest)];
  for (let at = 0; at < changes.length; at += CHANGES_PER_PART)
    parts.push(packPart(changes.slice(at, at + CHANGES_PER_PART)));
  return new Uint8Array(Buffer.concat(parts));
}

function* partsOf(packed: Uint8Array): Generator<Uint8Array> {
  const view = new DataView(packed.buffer, packed.byteOffset, packed.byteLength);
  for (let at = 0; at < packed.length; ) {
    const start = at + LENGTH_BYTES;
    at = start + view.getUint32(at);
    yield packed.subarray(start, at);
  }
}

function joined<T extends WithChanges>([rest, ...changes]: unknown[]): T {
  return { ...(rest as T), changes: changes.flat() };
}

export function unpack<T extends WithChanges>(packed: Uint8Array): T {
  return joined(Array.from(partsOf(packed), (part) => JSON.parse(inflateRawSync(part).toString())));
}

/** For the thread that answers requests: others get a turn after each part. */
export async function unpackInTurns<T extends WithChanges>(packed: Uint8Array): Promise<{ value: T; size: number }> {
  const parts: unknown[] = [];
  let size = 0;
  for (const part of partsOf(packed)) {
    const text = await promisify(inflateRaw)(part, INFLATING);
    size += text.length;
    parts.push(JSON.parse(text.toString()));
  }
  return { value: joined(parts), size };
}
