import { createHash, randomBytes } from "node:crypto";

/** For tokens, sessions and one-time links. */
export function randomSecret(): string {
  return randomBytes(32).toString("hex");
}

/** A fast hash is enough: nobody can guess 256 random bits. */
export function hashSecret(secret: string): string {
  return createHash("sha256").update(secret).digest("hex");
}
