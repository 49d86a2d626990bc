/**
 * A backup is lines of text: a readable header with its checksum, then frames. Each frame is compressed, numbered and
 * sealed with the hash key, so one that is changed, moved or missing is noticed, and none can be read without the secret.
 */
import { createHash } from "node:crypto";
import { promisify } from "node:util";
import { gunzip, gzip } from "node:zlib";
import * as z from "zod";
import { seal, unseal } from "@/lib/platform/runtime/keys";
import type { Sequence } from "./catalogue";

const MAGIC = "statehouse-backup";
const FORMAT = "1";
const NEWLINE = 10;

const headerSchema = z.object({
  release: z.string(),
  createdAt: z.string(),
  migrations: z.array(z.string()),
  /** Wrapped by STATEHOUSE_SECRET, as in the database. */
  hashKey: z.string(),
});

export type Header = z.infer<typeof headerSchema>;

export type Frame = { table: string; columns: string[]; rows: (string | null)[][] } | { sequences: Sequence[] };

function checksum(text: string): string {
  return createHash("sha256").update(text).digest("hex");
}

/** Each backup has a key of its own, so that frames of two cannot be mixed. */
function frameKey(header: Header, hashKey: Buffer): Buffer {
  return Buffer.concat([hashKey, Buffer.from(checksum(JSON.stringify(headerSchema.parse(header))))]);
}

function damaged(how: string): Error {
  return new Error(`The backup is damaged: ${how}. Nothing was restored. Copy it again, or use another.`);
}

export function fromNewerRelease(): Error {
  return new Error("This backup was made by a newer Statehouse. Upgrade Statehouse, then restore it.");
}

export async function* encode(header: Header, hashKey: Buffer, frames: AsyncIterable<Frame>): AsyncGenerator<string> {
  const text = JSON.stringify(header);
  yield `${MAGIC} ${FORMAT} ${checksum(text)} ${text}\n`;
  const key = frameKey(header, hashKey);
  let number = 0;
  const line = async (frame: Frame | "end"): Promise<string> =>
    `${seal(await promisify(gzip)(JSON.stringify([number++, frame])), key)}\n`;
  for await (const frame of frames) yield await line(frame);
  yield await line("end");
}

/** Stops at the first bytes of anything else, which might be gigabytes without a line break. */
export async function* linesOf(input: AsyncIterable<Uint8Array>): AsyncGenerator<string, void> {
  let start = "";
  let pieces: Uint8Array[] = [];
  for await (let chunk of input) {
    start += Buffer.from(chunk.subarray(0, MAGIC.length - start.length)).toString("latin1");
    if (!MAGIC.startsWith(start)) return;
    for (let end = chunk.indexOf(NEWLINE); end >= 0; end = chunk.indexOf(NEWLINE)) {
      yield Buffer.concat([...pieces, chunk.subarray(0, end)])
        .toString()
        .trimEnd();
      pieces = [];
      chunk = chunk.subarray(end + 1);
    }
    if (chunk.length > 0) pieces.push(chunk);
  }
  if (pieces.length > 0) yield Buffer.concat(pieces).toString();
}

export async function readHeader(lines: AsyncGenerator<string, void>): Promise<Header> {
  const [magic, format, sum, ...rest] = ((await lines.next()).value ?? "").split(" ");
  if (magic !== MAGIC) throw new Error("This is not a Statehouse backup. Give a file that `statehouse backup` wrote.");
  if (Number(format) > Number(FORMAT)) throw fromNewerRelease();
  const text = rest.join(" ");
  if (checksum(text) !== sum) throw damaged("its header has changed");
  return headerSchema.parse(JSON.parse(text));
}

export async function* readFrames(
  lines: AsyncIterable<string>,
  header: Header,
  hashKey: Buffer,
): AsyncGenerator<Frame> {
  const key = frameKey(header, hashKey);
  let expected = 0;
  let ended = false;
  for await (const line of lines) {
    const packed = unseal(line, key);
    if (!packed) throw damaged(`line ${expected + 2} has changed or is cut short`);
    const [number, frame]: [number, Frame | "end"] = JSON.parse((await promisify(gunzip)(packed)).toString());
    if (number !== expected) throw damaged(`line ${expected + 2} is out of place`);
    expected++;
    if (frame === "end") ended = true;
    else yield frame;
  }
  if (!ended) throw damaged("it ends too soon");
}
