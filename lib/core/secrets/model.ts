/** What masking takes and what it learns. */

import type { ProviderSchema } from "@/lib/core/providers/model";
import type { FactView } from "./fact-table";
import type { Fact } from "./facts";
import type { Probe } from "./sketch";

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
  /** Keeps the rule to resources of exactly this type. */
  type?: string;
}

/** The config file's `masking` section. */
export interface MaskingRules {
  mask: PathRule[];
  /** Lifts the built-in guesses by name, type and shape. Never lifts Terraform's own marks. */
  exempt: PathRule[];
  /** A team's own providers. They add to the shipped ones, and lift no mask. */
  schemas?: ProviderSchema[];
  /** Lifts only the guess that a value looks generated. */
  notGenerated?: PathRule[];
}

/** What is carried between files. It holds no secret. */
export interface Knowledge {
  /** Empty for a file of no app. */
  appId: string;
  /** Opaque names of the attribute paths and outputs that Terraform marks somewhere in this app's history. */
  paths: string[];
  facts?: FactView;
  /** The id of the newest of those facts. */
  factsUpTo?: number;
}

export const NO_KNOWLEDGE: Knowledge = { appId: "", paths: [] };

export interface MaskingContext {
  hasher: Hasher;
  rules: MaskingRules;
  knowledge: Knowledge;
}

export interface NewFact extends Fact {
  /** Finds its copies in what is already stored. Absent if it masks nothing. */
  probe?: Probe;
  /** For a secret, the edges that were put to the guessed words. They nearly spell it: never store them. */
  edges?: string[];
}

export interface Lessons {
  /** All that these files mark. */
  paths: string[];
  /** Those that were not known. */
  facts: NewFact[];
  /** Of the knowledge that they were worked out under. */
  factsUpTo?: number;
  /** Of what is left readable, for the sketch. */
  grams: Int32Array;
}
