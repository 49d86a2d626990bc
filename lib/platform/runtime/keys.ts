import { createCipheriv, createDecipheriv, hkdfSync, randomBytes } from "node:crypto";
import { existsSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { eq } from "drizzle-orm";
import type { Queryable } from "@/lib/platform/db/database";
import { installation } from "@/lib/platform/db/tables";
import type { Settings } from "@/lib/platform/settings/settings";

export const HASH_KEY = "hash-key";

function sealingKey(secret: string | Uint8Array): Buffer {
  return Buffer.from(hkdfSync("sha256", secret, "", "statehouse sealing", 32));
}

/** Encrypts for the database. Seal with `runtime.hashKey`, which outlives a change of STATEHOUSE_SECRET. */
export function seal(plain: Uint8Array, secret: string | Uint8Array): string {
  const nonce = randomBytes(12);
  const cipher = createCipheriv("aes-256-gcm", sealingKey(secret), nonce);
  return Buffer.concat([nonce, cipher.update(plain), cipher.final(), cipher.getAuthTag()]).toString("base64");
}

/** Undefined if it was sealed with another secret. */
export function unseal(sealed: string, secret: string | Uint8Array): Buffer | undefined {
  const bytes = Buffer.from(sealed, "base64");
  try {
    const decipher = createDecipheriv("aes-256-gcm", sealingKey(secret), bytes.subarray(0, 12));
    decipher.setAuthTag(bytes.subarray(-16));
    return Buffer.concat([decipher.update(bytes.subarray(12, -16)), decipher.final()]);
  } catch {
    return undefined;
  }
}

export function secretFile(settings: Pick<Settings, "dataDirectory">): string {
  return join(settings.dataDirectory, "secret");
}

/** From the settings, or else from the data folder. */
export function findSecret(settings: Settings): string | undefined {
  const path = secretFile(settings);
  return settings.secret ?? (existsSync(path) ? readFileSync(path, "utf8").trim() : undefined);
}

/** Call it only while holding the data folder's lock. */
export function saveSecret(settings: Settings, secret: string): string {
  const path = secretFile(settings);
  writeFileSync(`${path}.new`, secret, { mode: 0o600, flush: true });
  renameSync(`${path}.new`, path);
  return secret;
}

/** Call it only while holding the data folder's lock. */
export function loadSecret(settings: Settings): string {
  return findSecret(settings) ?? saveSecret(settings, randomBytes(32).toString("hex"));
}

const HASH_KEY_BYTES = 32;

/** Wrapped as one, so that whoever has only the database cannot change one and keep the other. */
export interface Keys {
  /** Its own random key, so the secret can be rotated without making every masked value look changed. */
  hashKey: Buffer;
  /** The hash of the last audit entry from before they were signed, or empty for none. Unset until an upgrade notes it. */
  unsignedHead?: string;
}

function wrapKeys({ hashKey, unsignedHead }: Keys, secret: string): string {
  const rest = unsignedHead === undefined ? "" : JSON.stringify({ unsignedHead });
  return seal(Buffer.concat([hashKey, Buffer.from(rest)]), secret);
}

/** Undefined if they were wrapped with another secret. */
export function unwrapKeys(wrapped: string, secret: string | undefined): Keys | undefined {
  const bytes = secret ? unseal(wrapped, secret) : undefined;
  if (!bytes) return undefined;
  const rest: Omit<Keys, "hashKey"> = JSON.parse(bytes.subarray(HASH_KEY_BYTES).toString() || "{}");
  return { ...rest, hashKey: Buffer.from(bytes.subarray(0, HASH_KEY_BYTES)) };
}

export async function saveKeys(db: Queryable, keys: Keys, secret: string): Promise<void> {
  await db
    .update(installation)
    .set({ value: wrapKeys(keys, secret) })
    .where(eq(installation.name, HASH_KEY));
}

export async function loadKeys(db: Queryable, secret: string, previousSecret: string | undefined): Promise<Keys> {
  await db
    .insert(installation)
    .values({ name: HASH_KEY, value: wrapKeys({ hashKey: randomBytes(HASH_KEY_BYTES), unsignedHead: "" }, secret) })
    .onConflictDoNothing();
  const [row] = await db.select().from(installation).where(eq(installation.name, HASH_KEY));
  const wrapped = row?.value ?? "";
  const keys = unwrapKeys(wrapped, secret);
  if (keys) return keys;
  const rotated = unwrapKeys(wrapped, previousSecret);
  if (!rotated) {
    throw new Error(
      "STATEHOUSE_SECRET is not the one this database was set up with. Restore it, or to rotate it, start once with the old one in STATEHOUSE_PREVIOUS_SECRET.",
    );
  }
  await saveKeys(db, rotated, secret);
  return rotated;
}
