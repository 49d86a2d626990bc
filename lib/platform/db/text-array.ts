/** PostgreSQL's binary form of `text[]`. Neither side escapes or scans anything, and a worker can prepare it. */
const TEXT_OID = 25;
const HEADER_BYTES = 20;
const NULL_LENGTH = -1;

export interface Elements {
  count: number;
  bytes: Uint8Array;
}

function asText(value: unknown): string | null {
  if (value === null || value === undefined) return null;
  return value instanceof Date ? value.toISOString() : String(value);
}

export function encodeElements(values: readonly unknown[]): Elements {
  const texts = values.map(asText);
  const size = texts.reduce((sum, text) => sum + 4 + (text === null ? 0 : Buffer.byteLength(text)), 0);
  // Not a slice of the shared pool, all of which would be copied between threads.
  const bytes = Buffer.allocUnsafeSlow(size);
  let at = 0;
  for (const text of texts) {
    const length = text === null ? 0 : bytes.write(text, at + 4);
    at = bytes.writeInt32BE(text === null ? NULL_LENGTH : length, at) + length;
  }
  return { count: texts.length, bytes };
}

/** A query parameter, to be cast with `::text[]`. */
export function textArray(parts: readonly Elements[]): Buffer {
  const count = parts.reduce((sum, part) => sum + part.count, 0);
  const header = Buffer.alloc(HEADER_BYTES);
  // Dimensions, whether there may be nulls, the elements' type, the length, and the first index.
  for (const [field, value] of [1, 1, TEXT_OID, count, 1].entries()) header.writeInt32BE(value, 4 * field);
  return Buffer.concat([header, ...parts.map(({ bytes }) => bytes)]);
}
