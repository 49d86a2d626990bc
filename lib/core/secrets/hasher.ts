import { hash } from "node:crypto";
import type { Hasher } from "./model";

const LONE_SURROGATE = /\p{Surrogate}/u;

/** SHA-256 over key and text, cut to 12 bytes. The cut rules out length extension, so HMAC's second pass is spared. */
export function createHasher(key: Uint8Array): Hasher {
  const prefix = hash("sha256", key, "base64url");
  const digest = (domain: string, text: string): string => {
    // UTF-8 would turn every lone surrogate into the same character.
    const input = LONE_SURROGATE.test(text) ? `${domain}!${JSON.stringify(text)}` : `${domain}:${text}`;
    return hash("sha256", prefix + input, "base64url").slice(0, 16);
  };
  return { text: (text) => digest("t", text), structure: (serialised) => digest("s", serialised) };
}
