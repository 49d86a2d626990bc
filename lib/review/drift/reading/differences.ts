/** Cuts the difference between two objects into attributes, and says which values mean the same. */
import { parseMaskedJson, textOf } from "@/lib/core/diff/embedded";
import { canonical, identical, isEmpty } from "@/lib/core/diff/equality";
import { groupBy } from "@/lib/core/lists/group-by";
import type { Layout } from "@/lib/core/providers/layout";
import {
  childOf,
  entriesOf,
  escapeKey,
  isList,
  isMap,
  isPartial,
  type Path,
  unescapeKey,
  type Value,
} from "@/lib/core/terraform/value";
import { isStamp } from "./read-only";

export type Side = Value | undefined;

/** One attribute: a setting, one key of a map, or a whole list. */
export interface Difference {
  path: Path;
  before: Side;
  after: Side;
  /** The provider's schema says that this list's order counts. */
  ordered?: boolean;
}

/** Providers write a setting that nobody made as any of these, and change their mind at the next refresh. */
export function isUnset(value: Side): boolean {
  return isEmpty(value) || value === false || value === 0;
}

function isLoneBlock(value: Side): value is readonly [Value] {
  return isList(value) && value.length === 1 && isMap(value[0]);
}

export function differences(before: Side, after: Side, layout?: Layout, path: Path = []): Difference[] {
  if (identical(before, after)) return [];
  const [old, next] = [before ?? (isMap(after) ? {} : before), after ?? (isMap(before) ? {} : after)];
  if (isMap(old) && isMap(next) && !(isEmpty(old) && isEmpty(next))) {
    const keys = Object.keys({ ...old, ...next }).map(unescapeKey);
    return keys
      .sort()
      .flatMap((key) => differences(childOf(old, key), childOf(next, key), layout?.at(key), [...path, key]));
  }
  if (isLoneBlock(before) && isLoneBlock(after) && layout?.order !== "set")
    return differences(before[0], after[0], layout?.item(after[0]), [...path, 0]);
  return [{ path, before, after, ordered: layout?.order === "list" }];
}

/** Edits many attributes of one object, and copies each map on their way once. */
export function withValuesAt(root: Side, edits: readonly { path: Path; value: Side }[], depth = 0): Value {
  const whole = edits.findLast(({ path }) => path.length === depth);
  if (whole || edits.length === 0) return (whole ? whole.value : root) ?? null;
  const byStep = groupBy(edits, ({ path }) => String(path[depth]));
  if (isList(root)) return root.map((item, index) => withValuesAt(item, byStep.get(String(index)) ?? [], depth + 1));
  const edited: Record<string, Value> = isMap(root) ? { ...root } : {};
  for (const [step, inner] of byStep) {
    const key = escapeKey(step);
    if (inner.some(({ path, value }) => path.length === depth + 1 && value === undefined)) delete edited[key];
    else edited[key] = withValuesAt(edited[key], inner, depth + 1);
  }
  return edited;
}

type Order = "in-order" | "any-order";

function essenceIn(value: Side, order: Order, inDocument: boolean, isInner = false): string {
  if (!inDocument && isUnset(value)) return "";
  if (isList(value)) {
    const items = value.map((item) => essenceIn(item, order, inDocument));
    // A policy may write a list of one as its item.
    if (inDocument && items.length === 1) return items[0] ?? "";
    return `[${(order === "any-order" ? items.sort() : items).join()}]`;
  }
  if (isMap(value)) {
    const entries = entriesOf(value).flatMap(([key, child]) => {
      // The keys of a map inside an item are somebody's own, whatever they look like.
      const essence = !inDocument && !isInner && isStamp(key) ? "" : essenceIn(child, order, inDocument, true);
      return essence === "" || (key === "Sid" && child === "") ? [] : `${JSON.stringify(key)}:${essence}`;
    });
    return entries.length > 0 || inDocument ? `{${entries.sort().join()}}` : "";
  }
  const document = typeof value === "string" || isPartial(value) ? parseMaskedJson(textOf(value)) : undefined;
  return document === undefined || inDocument ? canonical(value) : essenceIn(document, order, true);
}

/** Equal for values that differ only as providers rewrite them. It holds keyed hashes, so it stays on the server. */
export function essenceOf(value: Side, order: Order = "any-order"): string {
  return essenceIn(value, order, false);
}

export function meanTheSame({ path, before, after }: Difference, order: Order = "any-order"): boolean {
  // A tag with no value is still a tag.
  const isNewKey =
    path.length > 1 && typeof path.at(-2) === "string" && (before === undefined) !== (after === undefined);
  if (isNewKey && (before ?? after ?? null) !== null) return false;
  return essenceOf(before, order) === essenceOf(after, order);
}

export function itemsOf(value: Side): readonly Value[] {
  return isList(value) ? value : [];
}

/** Tests for being among the items of a list. */
export function isAmong(list: Side): (item: Value) => boolean {
  const essences = new Set(itemsOf(list).map((item) => essenceOf(item)));
  return (item) => essences.has(essenceOf(item));
}

function itemsChanged({ before, after }: Difference): { added: Value[]; removed: Value[] } | undefined {
  if (!isList(before ?? []) || !isList(after ?? [])) return undefined;
  const [wasThere, isThere] = [isAmong(before), isAmong(after)];
  const added = itemsOf(after).filter((item) => !wasThere(item));
  const removed = itemsOf(before).filter((item) => !isThere(item));
  return added.length + removed.length > 0 ? { added, removed } : undefined;
}

/** What happened to an attribute. Of a list it names only the items that came and went, so the others may change. */
export function outcomeOf(difference: Difference): string {
  const items = itemsChanged(difference);
  if (items) return `+${essenceOf(items.added)} -${essenceOf(items.removed)}`;
  const { after } = difference;
  return after === undefined ? "absent" : essenceOf(after, isList(after) ? "in-order" : "any-order");
}

/** `current` without what `drift` did to it. Of a list, what `planned` keeps of the drift stays. */
export function takenBack(current: Side, drift: Difference, planned?: { value: Side }): Side {
  const items = itemsChanged(drift);
  if (!items) return meanTheSame({ ...drift, before: current }) ? drift.before : current;
  const [wasAdded, isPlanned, isThere] = [isAmong(items.added), isAmong(planned?.value), isAmong(current)];
  return [
    ...itemsOf(current).filter((item) => !wasAdded(item) || isPlanned(item)),
    ...items.removed.filter((item) => !isThere(item) && (!planned || isPlanned(item))),
  ];
}
