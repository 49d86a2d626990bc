/** What Statehouse keeps of a provider's schema: what is secret, and which collections have an order. */

/** Plain data, which can be cloned and stored as JSON. `table.ts` writes and reads its texts. */
export interface ProviderSchema {
  /** As the schema gives it, or the short name of a shipped provider. No look-up depends on it. */
  address: string;
  /** Where they are known. A schema does not say. */
  versions?: string[];
  /** How many it has. A resource and a data source of one name count once. */
  types: number;
  /** Lines of each type's `Secrets`. */
  secrets: string;
  /** Lines of each type's `Shapes`. They come to megabytes, which would slow each start if they were not packed. */
  shapes: Page[];
}

/** The lines from one type to another, deflated and in base64. */
export type Page = [first: string, last: string, packed: string];

export type Mode = "managed" | "data" | "ephemeral" | "action";

/** Sensitive and write-only attributes, as paths without list positions. */
export type Secrets = { [M in Mode]?: string[][] };

export type Shapes = { [M in Mode]?: Shape };

/** `mixed` is a set in one version of a provider and a list in another. */
export type Order = "set" | "list" | "mixed";

/** The collections at and below one place. The attributes of a collection's items stand directly in its shape. */
export interface Shape {
  [step: string]: Shape | Order;
}

/** Steps that are no attribute's name. A list's position is no step. */
export const EACH_KEY = "*";
export const OWN_ORDER = ".";
export const INNER_LIST = "[]";
