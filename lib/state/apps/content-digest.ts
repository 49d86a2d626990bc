import { createHash } from "node:crypto";
import type { Hasher } from "@/lib/core/secrets/model";

/** Recognises a file's exact bytes. Keyed, since a plain hash would let a weak secret in it be guessed. */
export function contentDigest(hasher: Hasher, bytes: Uint8Array): string {
  return hasher.text(createHash("sha256").update(bytes).digest("hex"));
}
