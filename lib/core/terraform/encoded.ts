import { isUtf8 } from "node:buffer";
import { gunzipSync } from "node:zlib";
import { MAX_DECODED_BYTES } from "./limits";

export interface Decoded {
  text: string;
  encoding: "base64" | "gzip+base64";
}

const NOT_BASE64 = /[^\w+/=\r\n-]/;
// biome-ignore lint/suspicious/noControlCharactersInRegex: they are what tells binary data from text
const CONTROL = /[\x00-\x08\x0b\x0c\x0e-\x1a\x1c-\x1f\x7f-\x9f]/;
const ALPHABET = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

/** Rejects most names and ids without allocating: text does not start with a control or continuation byte. */
function startsLikeText(text: string): boolean {
  const byte = (ALPHABET.indexOf(text.charAt(0)) << 2) | (ALPHABET.indexOf(text.charAt(1)) >> 4);
  return byte < 0 || (byte >= 9 && byte < 0x7f) || (byte >= 0xc2 && byte <= 0xf4);
}

function asText(bytes: Buffer): string | undefined {
  if (bytes.length === 0 || !isUtf8(bytes)) return undefined;
  const text = bytes.toString("utf8");
  return CONTROL.test(text) ? undefined : text;
}

function gunzip(bytes: Buffer): Buffer {
  try {
    // Bounded by ratio too, so that many small strings cannot add up to a bomb.
    return gunzipSync(bytes, { maxOutputLength: Math.min(MAX_DECODED_BYTES, 65_536 + bytes.length * 200) });
  } catch {
    return Buffer.alloc(0);
  }
}

/** The text inside a base64 string, gzipped or not. Undefined for anything else, binary data included. */
export function decodeText(text: string): Decoded | undefined {
  if (text.length < 12 || text.length > MAX_DECODED_BYTES * 1.4) return undefined;
  if (!startsLikeText(text) || NOT_BASE64.test(text)) return undefined;
  const bytes = Buffer.from(text, "base64");
  const zipped = bytes[0] === 0x1f && bytes[1] === 0x8b;
  const decoded = asText(zipped ? gunzip(bytes) : bytes);
  if (decoded === undefined) return undefined;
  // Node's decoder stops at padding and drops spare bits. What it ignored would be a hidden difference.
  const compact = text.replace(/[\r\n]/g, "").replace(/={1,2}$/, "");
  if (bytes.toString("base64url") !== compact.replaceAll("+", "-").replaceAll("/", "_")) return undefined;
  return { text: decoded, encoding: zipped ? "gzip+base64" : "base64" };
}

export interface DataUrl {
  /** All that comes before the content, such as `data:text/plain;base64,`. */
  header: string;
  text: string;
  encoding: Decoded["encoding"] | "url";
}

/** The text that a `data:` URL carries, as Ignition and cloud-init configurations hold their files. */
export function decodeDataUrl(url: string): DataUrl | undefined {
  const [header] = /^data:[\w/;=+.-]{0,200},/.exec(url) ?? [];
  if (!header) return undefined;
  try {
    const body = decodeURIComponent(url.slice(header.length));
    if (!header.endsWith(";base64,")) return CONTROL.test(body) ? undefined : { header, text: body, encoding: "url" };
    const decoded = decodeText(body);
    return decoded && { header, ...decoded };
  } catch {
    return undefined;
  }
}
