import type { Layout } from "@/lib/core/providers/layout";
import { isBigNumber, isList, isMap, isPartial, isSecret, type Path, type Value } from "@/lib/core/terraform/value";

/**
 * A text that is equal exactly for equal values, whatever the order of the sets that `layout` knows. It holds keyed
 * hashes, so it stays on the server.
 */
export function canonical(value: Value | undefined, layout?: Layout): string {
  if (value === undefined) return "absent";
  if (typeof value !== "object" || value === null) return JSON.stringify(value);
  if (isList(value)) {
    const items = canonicalItems(value, layout);
    return `[${(layout?.order === "set" ? items.sort() : items).join(",")}]`;
  }
  if (isBigNumber(value)) return value.digits;
  if (isSecret(value) || isPartial(value)) return `#${JSON.stringify(value.digest)}`;
  if (!isMap(value)) return "?";
  const keys = Object.keys(value).sort();
  return `{${keys.map((key) => `${JSON.stringify(key)}:${canonical(value[key], layout?.at(key))}`).join(",")}}`;
}

export function canonicalItems(list: readonly Value[], layout: Layout | undefined): string[] {
  return list.map((item) => canonical(item, layout?.item(item)));
}

/** Equal, and masked in the same places. */
export function identical(a: Value | undefined, b: Value | undefined): boolean {
  if (a === b) return true;
  if (typeof a !== "object" || typeof b !== "object" || a === null || b === null) return false;
  if (isList(a) || isList(b)) {
    return isList(a) && isList(b) && a.length === b.length && a.every((item, index) => identical(item, b[index]));
  }
  if (isMap(a) && isMap(b)) {
    const keys = Object.keys(a);
    return (
      keys.length === Object.keys(b).length && keys.every((key) => Object.hasOwn(b, key) && identical(a[key], b[key]))
    );
  }
  return a.$ === b.$ && canonical(a) === canonical(b);
}

export function isEmpty(value: Value | undefined): boolean {
  if (value === undefined || value === null || value === "") return true;
  return isList(value) ? value.length === 0 : isMap(value) && Object.keys(value).length === 0;
}

/** Terraform writes a position as `0` in some places and as `"0"` in others. */
export function startsWith(path: Path, prefix: Path): boolean {
  return prefix.length <= path.length && prefix.every((step, index) => String(step) === String(path[index]));
}

/** One path lies at or below the other. */
export function overlaps(a: Path, b: Path): boolean {
  return startsWith(a, b) || startsWith(b, a);
}
