/** OpenTofu's state encryption with the `pbkdf2` key provider and the `aes_gcm` method. */
import { type CipherGCMTypes, createCipheriv, createDecipheriv, hash, pbkdf2Sync, randomBytes } from "node:crypto";
import { parseEmbeddedJson, parseExactJson } from "./exact-json";
import { type Field, mapOr, numberOf, textOf } from "./fields";
import { MAX_KEY_ITERATIONS } from "./limits";
import { type Envelope, UnreadableError } from "./unreadable";
import type { UnmaskedMap } from "./value";

const NONCE_BYTES = 12;
const TAG_BYTES = 16;
const MAX_KEY_PROVIDERS = 4;
const derivedKeys = new Map<string, Buffer>();

interface Derivation {
  salt: string;
  iterations: number;
  length: number;
  digest: string;
}

export function isEnvelope(document: UnmaskedMap): boolean {
  return document.encrypted_data !== undefined && document.encryption_version !== undefined;
}

function locked(document: UnmaskedMap, advice: string): UnreadableError {
  const lineage = textOf(document.lineage);
  const envelope: Envelope = { serial: numberOf(document.serial) ?? null, lineage: lineage ?? null };
  const printable = lineage !== undefined && /^[\w.-]{1,64}$/.test(lineage) ? lineage : "unknown";
  const message = `This OpenTofu state is encrypted (serial ${envelope.serial ?? "unknown"}, lineage ${printable}). ${advice}`;
  return new UnreadableError("encrypted", message, envelope);
}

function readDerivation(slot: Field): Derivation[] {
  const meta = mapOr(parseEmbeddedJson(Buffer.from(textOf(slot) ?? "", "base64").toString()));
  const { salt, iterations, key_length: length, hash_function: digest } = meta;
  if (typeof salt !== "string" || (digest !== "sha256" && digest !== "sha512")) return [];
  if (typeof iterations !== "number" || !Number.isInteger(iterations) || iterations < 1) return [];
  return length === 16 || length === 24 || length === 32 ? [{ salt, iterations, length, digest }] : [];
}

function deriveKey(derivation: Derivation, passphrase: string): Buffer {
  const name = hash("sha256", JSON.stringify([derivation, passphrase]));
  let key = derivedKeys.get(name);
  if (!key) {
    const { salt, iterations, length, digest } = derivation;
    key = pbkdf2Sync(passphrase, Buffer.from(salt, "base64"), iterations, length, digest);
    if (derivedKeys.size >= 1000) derivedKeys.clear();
    derivedKeys.set(name, key);
  }
  return key;
}

function cipherFor(key: Buffer): CipherGCMTypes {
  return `aes-${key.length * 8}-gcm` as CipherGCMTypes;
}

function tryKey(sealed: Buffer, key: Buffer): Buffer | undefined {
  try {
    const decipher = createDecipheriv(cipherFor(key), key, sealed.subarray(0, NONCE_BYTES), {
      authTagLength: TAG_BYTES,
    });
    decipher.setAuthTag(sealed.subarray(-TAG_BYTES));
    return Buffer.concat([decipher.update(sealed.subarray(NONCE_BYTES, -TAG_BYTES)), decipher.final()]);
  } catch {
    return undefined;
  }
}

export function openEnvelope(
  document: UnmaskedMap,
  passphrase: string | undefined,
): { plaintext: Buffer; key: Buffer } {
  const pull = "Use the output of `tofu state pull` instead.";
  const derivations = Object.values(mapOr(document.meta)).flatMap(readDerivation).slice(0, MAX_KEY_PROVIDERS);
  if (document.encryption_version !== "v0") throw locked(document, `Its encryption version is not supported. ${pull}`);
  if (derivations.length === 0) throw locked(document, `Its key does not come from a passphrase. ${pull}`);
  if (!passphrase) throw locked(document, "Set STATEHOUSE_PASSPHRASE to open it.");
  if (derivations.some(({ iterations }) => iterations > MAX_KEY_ITERATIONS)) {
    throw locked(document, `Its key takes more than ${MAX_KEY_ITERATIONS} iterations, which is the limit. ${pull}`);
  }
  const sealed = Buffer.from(textOf(document.encrypted_data) ?? "", "base64");
  for (const derivation of derivations) {
    const key = deriveKey(derivation, passphrase);
    const plaintext = tryKey(sealed, key);
    if (plaintext) return { plaintext, key };
  }
  throw locked(document, "The passphrase does not open it. Check STATEHOUSE_PASSPHRASE or the source's passphrase.");
}

/** The state inside an envelope. Throws `UnreadableError` with the code "encrypted" if it stays shut. */
export function decrypt(envelopeText: string, passphrase: string | undefined): string {
  return openEnvelope(mapOr(parseExactJson(envelopeText)), passphrase).plaintext.toString("utf8");
}

/** Seals `plaintext`, which must already carry `serial`, under the key of an envelope that the passphrase opens. */
export function reencrypt(envelopeText: string, plaintext: string, serial: number, passphrase: string): string {
  const { key } = openEnvelope(mapOr(parseExactJson(envelopeText)), passphrase);
  const nonce = randomBytes(NONCE_BYTES);
  const cipher = createCipheriv(cipherFor(key), key, nonce);
  const sealed = Buffer.concat([nonce, cipher.update(plaintext, "utf8"), cipher.final(), cipher.getAuthTag()]);
  // OpenTofu refuses an envelope whose lineage differs from the state inside it.
  const lineage = textOf(mapOr(parseExactJson(plaintext)).lineage);
  const envelope: object = JSON.parse(envelopeText);
  return JSON.stringify({
    ...envelope,
    serial,
    ...(lineage && { lineage }),
    encrypted_data: sealed.toString("base64"),
  });
}
