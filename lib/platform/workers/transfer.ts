/** Posting a value to another thread copies its bytes twice, and holds up the sender meanwhile. Large ones are moved. */
import { copyInTurns } from "@/lib/platform/process/large-bytes";

const LARGE_BYTES = 100_000;

/** Goes through arrays and plain objects, and copies only those in which something is replaced. */
function mapLargeBytes(node: unknown, replace: (bytes: Uint8Array) => Uint8Array): unknown {
  if (typeof node !== "object" || node === null) return node;
  if (node instanceof Uint8Array) return node.length >= LARGE_BYTES ? replace(node) : node;
  if (!Array.isArray(node) && Object.getPrototypeOf(node) !== Object.prototype) return node;
  const fields = node as Record<string, unknown>;
  let copy: Record<string, unknown> | undefined;
  for (const key of Array.isArray(node) ? node.keys() : Object.keys(node)) {
    const mapped = mapLargeBytes(fields[key], replace);
    if (Object.is(mapped, fields[key])) continue;
    copy ??= Object.assign(Array.isArray(node) ? [] : {}, node) as Record<string, unknown>;
    copy[key] = mapped;
  }
  return copy ?? node;
}

/** For a value that the sender no longer needs. */
export function movableParts(value: unknown): ArrayBuffer[] {
  const found = new Set<ArrayBuffer>();
  mapLargeBytes(value, (bytes) => {
    if (bytes.length === bytes.buffer.byteLength) found.add(bytes.buffer as ArrayBuffer);
    return bytes;
  });
  return [...found];
}

/** For a value that the sender keeps: the same, with copies that may be moved. Others get a turn while they are made. */
export async function withMovableCopies<T>(original: T): Promise<{ value: T; transferList: ArrayBuffer[] }> {
  const copies: [from: Uint8Array, to: Buffer<ArrayBuffer>][] = [];
  const value = mapLargeBytes(original, (from) => {
    const to = Buffer.allocUnsafeSlow(from.length);
    copies.push([from, to]);
    return to;
  }) as T;
  for (const [from, to] of copies) await copyInTurns(from, to);
  return { value, transferList: copies.map(([, to]) => to.buffer) };
}
