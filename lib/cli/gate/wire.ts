/** Just enough of protobuf and MessagePack to find a few strings in a plan file. Both throw a RangeError on damage. */

class Cursor {
  private at = 0;

  constructor(private readonly bytes: Buffer) {}

  get done(): boolean {
    return this.at >= this.bytes.length;
  }

  take(length: number): Buffer {
    if (this.at + length > this.bytes.length) throw new RangeError("The data ends early.");
    this.at += length;
    return this.bytes.subarray(this.at - length, this.at);
  }

  unsigned(length: number): number {
    return this.take(length).readUIntBE(0, length);
  }

  varint(): number {
    let value = 0;
    for (let shift = 0; shift < 70; shift += 7) {
      const byte = this.unsigned(1);
      value += (byte & 0x7f) * 2 ** shift;
      if (byte < 0x80) return value;
    }
    throw new RangeError("A number is too long.");
  }
}

/** Each number, string and nested message of a protobuf message, with its field's number. */
export function* protobufFields(message: Buffer | undefined): Generator<[field: number, value: Buffer | number]> {
  for (const cursor = new Cursor(message ?? Buffer.alloc(0)); !cursor.done; ) {
    const tag = cursor.varint();
    const [field, wireType] = [Math.floor(tag / 8), tag % 8];
    if (wireType === 0) yield [field, cursor.varint()];
    else if (wireType === 1 || wireType === 5) cursor.take(wireType === 1 ? 8 : 4);
    else if (wireType !== 2) throw new RangeError("Unknown wire type.");
    else yield [field, cursor.take(cursor.varint())];
  }
}

/** A string or nested message. If the field repeats, it is refused: readers would disagree. */
export function protobufField(message: Buffer | undefined, field: number): Buffer | undefined {
  let found: Buffer | undefined;
  for (const [number, value] of protobufFields(message)) {
    if (number !== field || typeof value === "number") continue;
    if (found) throw new RangeError("A field repeats.");
    found = value;
  }
  return found;
}

type Packed = string | Map<Packed, Packed> | null;

function readMap(cursor: Cursor, size: number): Packed {
  const map = new Map<Packed, Packed>();
  for (let left = size; left > 0; left--) map.set(readPacked(cursor), readPacked(cursor));
  return map;
}

function skipItems(cursor: Cursor, size: number): null {
  for (let left = size; left > 0; left--) readPacked(cursor);
  return null;
}

function payloadLength(cursor: Cursor, marker: number): number {
  if (marker >= 0xc4 && marker <= 0xc6) return cursor.unsigned(2 ** (marker - 0xc4));
  if (marker >= 0xc7 && marker <= 0xc9) return cursor.unsigned(2 ** (marker - 0xc7)) + 1;
  if (marker === 0xca || marker === 0xcb) return marker === 0xca ? 4 : 8;
  if (marker >= 0xcc && marker <= 0xd3) return 2 ** (marker % 4);
  if (marker >= 0xd4 && marker <= 0xd8) return 2 ** (marker - 0xd4) + 1;
  return 0;
}

/** Whatever is neither a string nor a map reads as null. */
function readPacked(cursor: Cursor): Packed {
  const marker = cursor.unsigned(1);
  if (marker >> 4 === 0x8) return readMap(cursor, marker & 0xf);
  if (marker >> 4 === 0x9) return skipItems(cursor, marker & 0xf);
  if (marker >> 5 === 0x5) return cursor.take(marker & 0x1f).toString();
  if (marker >= 0xd9 && marker <= 0xdb) return cursor.take(cursor.unsigned(2 ** (marker - 0xd9))).toString();
  if (marker === 0xdc || marker === 0xdd) return skipItems(cursor, cursor.unsigned(marker === 0xdc ? 2 : 4));
  if (marker === 0xde || marker === 0xdf) return readMap(cursor, cursor.unsigned(marker === 0xde ? 2 : 4));
  cursor.take(payloadLength(cursor, marker));
  return null;
}

/** The entries of a MessagePack map whose values are strings. */
export function packedStrings(packed: Buffer | undefined): Map<string, string> {
  const map = packed?.length ? readPacked(new Cursor(packed)) : null;
  const entries = map instanceof Map ? [...map] : [];
  return new Map(entries.filter((entry): entry is [string, string] => entry.every((part) => typeof part === "string")));
}
