/** What looks generated is secret until something shows it to be harmless. */
import { decodeText } from "@/lib/core/terraform/encoded";
import { isMap, type Unmasked } from "@/lib/core/terraform/value";
import type { Naming } from "./names";
import { looksGenerated } from "./values";

export function isSuspect(naming: Naming, text: string): boolean {
  return naming !== "harmless" && looksGenerated(text) && !decodeText(text);
}

/** What a resource vouches for wherever it stands. */
export function idsOf(attributes: Unmasked): string[] {
  const id = isMap(attributes) ? attributes.id : undefined;
  return typeof id === "string" && looksGenerated(id) ? [id] : [];
}
