/** Follows attributes back through one change of a resource. */

import { canonical, identical } from "@/lib/core/diff/equality";
import { matchItems } from "@/lib/core/diff/lists";
import { groupBy } from "@/lib/core/lists/group-by";
import type { Layout } from "@/lib/core/providers/layout";
import { childOf, entriesOf, isList, isMap, type Path, type Value } from "@/lib/core/terraform/value";

export interface Traced {
  /** Which attribute it is. */
  index: number;
  /** Where it stands on the side now being looked at. */
  path: Path;
}

/** Scalars, masked values, and lists and maps that hold nothing. */
export function leafPaths(value: Value, path: Path = []): Path[] {
  const children: [string | number, Value][] = isList(value)
    ? [...value.entries()]
    : isMap(value)
      ? entriesOf(value)
      : [];
  if (children.length === 0) return path.length > 0 ? [path] : [];
  return children.flatMap(([step, child]) => leafPaths(child, [...path, step]));
}

/**
 * Those that already had their value before, at their paths there. An item that only shifted in a list has not changed,
 * unless it passed others in a list whose order is known to count.
 */
export function traceBack(
  before: Value | undefined,
  after: Value | undefined,
  traced: Traced[],
  layout: Layout | undefined,
  depth = 0,
): Traced[] {
  if (identical(before, after)) return traced;
  if (traced[0]?.path.length === depth) return canonical(before) === canonical(after) ? traced : [];
  const groups = [...groupBy(traced, ({ path }) => String(path[depth]))];
  if (isMap(before) && isMap(after))
    return groups.flatMap(([key, group]) =>
      traceBack(childOf(before, key), childOf(after, key), group, layout?.at(key), depth + 1),
    );
  if (!isList(before) || !isList(after)) return [];
  const { steady, shuffled, edited } = matchItems(before, after, layout);
  const stayed = layout?.order === "list" ? steady : [...steady, ...shuffled];
  const origins = new Map([...stayed, ...edited].map(([from, to]) => [to, from]));
  return groups.flatMap(([position, group]) => {
    const from = origins.get(Number(position));
    if (from === undefined) return [];
    const item = after[Number(position)];
    const kept = traceBack(before[from], item, group, layout?.item(item), depth + 1);
    return kept.map(({ index, path }) => ({ index, path: path.with(depth, from) }));
  });
}
