/** Compressed JSON in parts, so that a huge plan or diff is never one string or one long parse. */
import { promisify } from "node:util";
import { brotliCompressSync, brotliDecompress, brotliDecompressSync, constants } from "node:zlib";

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

const SOURCE = Symbol("source of the fields that are read on first use");

type Fields = Record<string, unknown>;

interface Sourced {
  [SOURCE]: { index: number; readers: (() => Fields[])[] };
}

/**
 * For a run of objects whose fields lie in further parts, one part for each group of names. A part is read when one of
 * its fields is first used, and `onRead` then sees it, with all the parts.
 */
export function lazyFields(
  groups: readonly (readonly string[])[],
  onRead?: (fields: Fields[], parts: Uint8Array[]) => void,
): <Whole>(heads: object[], parts: Uint8Array[]) => Whole[] {
  const getter = (name: string, group: number): PropertyDescriptor => ({
    enumerable: true,
    get(this: Sourced) {
      return this[SOURCE].readers[group]?.()[this[SOURCE].index]?.[name];
    },
  });
  // Shared, since getters of its own would make each a slow kind of object.
  const getters = Object.fromEntries(
    groups.flatMap((names, group) => names.map((name) => [name, getter(name, group)])),
  );
  return <Whole>(heads: object[], parts: Uint8Array[]) => {
    const readers = parts.map((part) => {
      let read: Fields[] | undefined;
      return (): Fields[] => {
        if (read) return read;
        read = readPart<Fields[]>(part);
        onRead?.(read, parts);
        return read;
      };
    });
    return heads.map((head, index) => {
      Object.defineProperty(head, SOURCE, { value: { index, readers } });
      return Object.defineProperties(head, getters) as Whole;
    });
  };
}
