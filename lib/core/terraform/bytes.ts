/** From bytes as they arrive to the text that Terraform wrote. */
import { gunzipSync } from "node:zlib";
import { toText } from "@/lib/core/text/decode";
import { MAX_FILE_BYTES } from "./limits";
import { withoutSurroundingText } from "./surrounding-text";
import { UnreadableError } from "./unreadable";

/** No line of a JSON document can start like this. */
const WRAPPER_LINES = /(?:^|\n)(?:\[command\]|::[a-z-]+[ :]|##\[)[^\n]*/g;

export function isGzip(bytes: Uint8Array): boolean {
  return bytes[0] === 0x1f && bytes[1] === 0x8b;
}

function tooLarge(): UnreadableError {
  const limit = `${MAX_FILE_BYTES / 1024 / 1024} MB`;
  return new UnreadableError("too-large", `The file holds more than ${limit}, which is the limit. Split the state.`);
}

function gunzip(bytes: Buffer): Buffer {
  try {
    return gunzipSync(bytes, { maxOutputLength: MAX_FILE_BYTES, chunkSize: 1024 * 1024 });
  } catch (error) {
    if (error instanceof RangeError) throw tooLarge();
    if ((error as NodeJS.ErrnoException).code === "Z_BUF_ERROR")
      throw new UnreadableError("truncated", "The gzip file is truncated. Copy it again.");
    throw new UnreadableError("not-json", "The gzip file is damaged. Compress and copy it again.");
  }
}

export function withoutWrapperLines(text: string): string {
  const trimmed = text.trim();
  const clean = trimmed.startsWith("{") && trimmed.endsWith("}") && !trimmed.includes("::", trimmed.lastIndexOf("\n"));
  // Scanning the original is faster than scanning a slice of it.
  if (clean) return text.startsWith("{") && /^[ \r\n]*$/.test(text.slice(trimmed.length)) ? text : trimmed;
  return trimmed.replace(WRAPPER_LINES, "").trim();
}

export function asBuffer(bytes: Uint8Array): Buffer {
  return Buffer.from(bytes.buffer, bytes.byteOffset, bytes.byteLength);
}

/** All of a file's text, with gzip and its encoding undone. */
export function fileText(bytes: Uint8Array): { text: string; isUtf16: boolean } {
  if (bytes.length > MAX_FILE_BYTES) throw tooLarge();
  let buffer = asBuffer(bytes);
  // Twice: a compressed file can be compressed again in transit.
  for (let layer = 0; layer < 2 && isGzip(buffer); layer++) buffer = gunzip(buffer);
  return { text: toText(buffer), isUtf16: ["fffe", "feff"].includes(buffer.toString("hex", 0, 2)) };
}

/** A file's text, without what a wrapper printed around the JSON. */
export function decodeBytes(bytes: Uint8Array): string {
  return withoutSurroundingText(withoutWrapperLines(fileText(bytes).text));
}
