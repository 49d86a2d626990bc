/** What masking takes and what it learns. */

/** Keyed hashes: 16 characters of base64url (12 bytes). */
export interface Hasher {
  text(text: string): string;
  /** For the serialised form of anything but a string. Never equal to a result of `text`. */
  structure(serialised: string): string;
}

/** `resource` is an address pattern and `path` a dotted attribute path; `*` is a wildcard in both. */
export interface PathRule {
  resource: string;
  path: string;
}

/** The config file's `masking` section. */
export interface MaskingRules {
  mask: PathRule[];
  /** Lifts the built-in guesses by name, type and shape. Never lifts Terraform's own marks. */
  exempt: PathRule[];
}

/** What is carried between files. It holds no secret, so it may be stored. */
export interface Knowledge {
  /** Opaque names of the attribute paths and outputs that Terraform marks somewhere in this app's history. */
  paths: string[];
  /** `Hasher.text` of whole secret strings. Never of short or common ones. */
  digests: string[];
}

export interface MaskingContext {
  hasher: Hasher;
  rules: MaskingRules;
  knowledge: Knowledge;
}

/** Raw secrets, to follow into what is already stored. Memory only: never log or store this. */
export interface RawSecrets {
  readonly raw: string[];
}

export interface Lessons {
  /** Everything these files teach, known before or not. */
  learned: Knowledge;
  secrets: RawSecrets;
  /** `Hasher.text` of each distinct string left readable that could turn out to be a secret. */
  readable: string[];
}
