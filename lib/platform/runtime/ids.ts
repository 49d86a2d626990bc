import { createHash, randomBytes } from "node:crypto";

export function randomId(): string {
  return randomBytes(10).toString("hex");
}

/** The same parts always give the same id, so links survive a rebuild of the index. */
export function derivedId(...parts: string[]): string {
  return createHash("sha256").update(JSON.stringify(parts)).digest("hex").slice(0, 20);
}
