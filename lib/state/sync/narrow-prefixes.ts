import { groupBy } from "@/lib/core/lists/group-by";

/** A listing may pass over this many other objects. */
const FEW = 200;

/**
 * The shortest prefixes that hold the `wanted` keys and few `others`. A key that many others start with has none.
 * All the keys start with `prefix`.
 */
export function narrowPrefixes(prefix: string, wanted: readonly string[], others: readonly string[]): string[] {
  if (wanted.length === 0) return [];
  if (others.length <= FEW) return [prefix];
  const longer = (key: string): string | undefined => {
    const next = key.codePointAt(prefix.length);
    return next === undefined ? undefined : String.fromCodePoint(next);
  };
  const beside = groupBy(others, longer);
  return [...groupBy(wanted, longer)].flatMap(([next, keys]) =>
    narrowPrefixes(prefix + next, keys, beside.get(next) ?? []),
  );
}
