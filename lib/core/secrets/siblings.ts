/** Plain hashes and encodings beside a secret, such as `content_md5`, let a weak secret be guessed. */
import { hash } from "node:crypto";
import { isPartial, isSecret, type Unmasked, type UnmaskedMap } from "@/lib/core/terraform/value";
import type { Hasher } from "./model";
import { asPlainHash } from "./secret-index";

const DERIVED = /^(.+?)_?(?:(base64|b64)|(?:base64)?(?:md5|sha\d*|hash|checksum|digest|crc32c?))$/i;
const MAX_COMPARED = 64;

export function maskDerivedSiblings(before: UnmaskedMap, after: Record<string, Unmasked>, hasher: Hasher): void {
  const isHidden = (key: string): boolean => {
    const node = after[key];
    return isPartial(node) || (isSecret(node) && node.reason !== "digest" && node.reason !== "remote");
  };
  const keys = Object.keys(after);
  const hidden = keys.filter(isHidden).slice(0, MAX_COMPARED);
  if (hidden.length === 0) return;
  const sources = hidden.map((key) => before[key]).filter((source) => typeof source === "string");
  const hashes = new Map<string, string[]>();
  const isHashOfSource = (text: string): boolean => {
    const plain = asPlainHash(text);
    if (!plain) return false;
    const known = hashes.get(plain.algorithm) ?? sources.map((source) => hash(plain.algorithm, source));
    hashes.set(plain.algorithm, known);
    return known.includes(plain.hex);
  };
  for (const key of keys) {
    const text = after[key];
    if (typeof text !== "string" || text === "") continue;
    const [, stem, encoded] = (key.length < 100 && DERIVED.exec(key)) || [];
    const derived = stem !== undefined && [stem, `${stem}_base64`, `sensitive_${stem}`].some(isHidden);
    if (derived || isHashOfSource(text)) {
      after[key] = { $: "secret", reason: encoded ? "copy" : "digest", digest: hasher.text(text) };
    }
  }
}
