/** OpenTofu's state encryption with the `pbkdf2` key provider and the `aes_gcm` method. */
import {
  type CipherGCMTypes,
  createCipheriv,
  createDecipheriv,
  type DecipherGCM,
  hash,
  pbkdf2Sync,
  randomBytes,
} from "node:crypto";
import { parseEmbeddedJson, parseExactJson } from "./exact-json";
import { type Field, mapOr, numberOf, textOf } from "./fields";
import { MAX_KEY_ITERATIONS } from "./limits";
import type { Passphrase } from "./passphrase";
import { type Envelope, UnreadableError } from "./unreadable";
import type { UnmaskedMap } from "./value";

const NONCE_BYTES = 12;
const TAG_BYTES = 16;
const MAX_KEY_PROVIDERS = 4;
const NO_AAD = Buffer.alloc(0);
const OTHER_PROVIDERS = ["aws_kms", "gcp_kms", "azure_vault", "openbao", "external"];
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

export function isPlanEnvelope(document: UnmaskedMap): boolean {
  return document.serial === undefined && document.lineage === undefined;
}

function locked(document: UnmaskedMap, advice: string): UnreadableError {
  if (isPlanEnvelope(document)) return new UnreadableError("encrypted", `This plan file is encrypted. ${advice}`);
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

function decipherOf(sealed: Buffer, key: Buffer): DecipherGCM {
  return createDecipheriv(cipherFor(key), key, sealed.subarray(0, NONCE_BYTES), { authTagLength: TAG_BYTES });
}

function tryKey(sealed: Buffer, key: Buffer, aad: Buffer): Buffer | undefined {
  try {
    const decipher = decipherOf(sealed, key).setAuthTag(sealed.subarray(-TAG_BYTES)).setAAD(aad);
    return Buffer.concat([decipher.update(sealed.subarray(NONCE_BYTES, -TAG_BYTES)), decipher.final()]);
  } catch {
    return undefined;
  }
}

/** The `aad` changes only the tag, so the right key still shows how a state or a plan's zip begins. Only for advice. */
function keyFits(sealed: Buffer, key: Buffer): boolean {
  const start = decipherOf(sealed, key).update(sealed.subarray(NONCE_BYTES, NONCE_BYTES + 32));
  return /^\{\s*"\w{4}/.test(start.toString("latin1")) || start.toString("latin1").startsWith("PK\x03\x04");
}

/** Only a known name is repeated, since a message never quotes the file. `encrypted_metadata_alias` hides it. */
function otherProvider(slots: string[]): string {
  const name = OTHER_PROVIDERS.find((known) => slots.some((slot) => slot.startsWith(`key_provider.${known}.`)));
  return name ? `the ${name} key provider` : "a key provider other than pbkdf2, such as a KMS";
}

export function openEnvelope(
  document: UnmaskedMap,
  passphrase: Passphrase | undefined,
): { plaintext: Buffer; key: Buffer; aad: Buffer } {
  const { text, aad = [] } = typeof passphrase === "object" ? passphrase : { text: passphrase };
  const instead = isPlanEnvelope(document)
    ? "`plan apply` cannot run it, but the output of `tofu show -json` can be reviewed."
    : "To see inside, run `tofu state pull | statehouse show -`.";
  const meta = mapOr(document.meta);
  const derivations = Object.values(meta).flatMap(readDerivation).slice(0, MAX_KEY_PROVIDERS);
  const others = Object.keys(meta).filter((slot) => readDerivation(meta[slot]).length === 0);
  const foreign = `${otherProvider(others)}, which Statehouse cannot use`;
  if (document.encryption_version !== "v0")
    throw locked(document, `Its encryption version is not supported. ${instead}`);
  if (derivations.length === 0) {
    const unread = others.some((slot) => slot.startsWith("key_provider.pbkdf2."));
    const why = unread
      ? "Its pbkdf2 settings are not supported."
      : `Its key comes from ${foreign}. No passphrase opens it.`;
    throw locked(document, `${why} ${instead}`);
  }
  // OpenTofu lists only the providers that the key came from, so this is `pbkdf2` with `chain`.
  const chained = others.length > 0 && `Its passphrase seems to be chained from ${foreign}. ${instead}`;
  if (!text) throw locked(document, chained || "Set STATEHOUSE_PASSPHRASE to open it.");
  if (derivations.some(({ iterations }) => iterations > MAX_KEY_ITERATIONS)) {
    throw locked(document, `Its key takes more than ${MAX_KEY_ITERATIONS} iterations, which is the limit. ${instead}`);
  }
  const sealed = Buffer.from(textOf(document.encrypted_data) ?? "", "base64");
  if (sealed.length <= NONCE_BYTES + TAG_BYTES) throw locked(document, "Its encrypted data is missing or damaged.");
  // Versions from before the method had an `aad` open too.
  const aads = aad.length > 0 ? [Buffer.from(aad), NO_AAD] : [NO_AAD];
  for (const derivation of derivations) {
    const key = deriveKey(derivation, text);
    for (const tried of aads) {
      const plaintext = tryKey(sealed, key, tried);
      if (plaintext) return { plaintext, key, aad: tried };
    }
    if (keyFits(sealed, key)) {
      const cause = aad.length > 0 ? "another `aad` than the one given" : "an `aad`";
      const fix = "Copy the aes_gcm method's `aad` to STATEHOUSE_AAD or the source's `aad`.";
      throw locked(document, `The passphrase is right, but it was sealed with ${cause}, or is damaged. ${fix}`);
    }
  }
  const wrong = "The passphrase does not open it. Check STATEHOUSE_PASSPHRASE or the source's passphrase.";
  throw locked(document, chained || `${wrong} Only the aes_gcm method is supported.`);
}

/** The state inside an envelope. Throws `UnreadableError` with the code "encrypted" if it stays shut. */
export function decrypt(envelopeText: string, passphrase: Passphrase | undefined): string {
  return openEnvelope(mapOr(parseExactJson(envelopeText)), passphrase).plaintext.toString("utf8");
}

/** Seals `plaintext`, which must already carry `serial`, under the key and `aad` of an envelope that the passphrase opens. */
export function reencrypt(envelopeText: string, plaintext: string, serial: number, passphrase: Passphrase): string {
  const { key, aad } = openEnvelope(mapOr(parseExactJson(envelopeText)), passphrase);
  const nonce = randomBytes(NONCE_BYTES);
  const cipher = createCipheriv(cipherFor(key), key, nonce).setAAD(aad);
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
