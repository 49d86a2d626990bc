import { legacyHookDecode } from "@exodus/bytes/encoding-lite.js";

/** UTF-8, unless a byte order mark says UTF-16. The mark is dropped. */
export function toText(bytes: Uint8Array): string {
  return legacyHookDecode(bytes);
}
