import type { Action, Change, Diff } from "@/lib/core/diff/model";
import { entriesOf, isList, isMap, isPartial, type Shown } from "@/lib/core/terraform/value";
import { bySection, type Catalogue, type Item, isGroup, memoise, type Slot } from "./items";
import { type DiffOpening, type Facet, isBareSection, type Section } from "./model";
import { type Filter, filterQuery, ROOT_MODULE } from "./query";
import { leafText } from "./text";

const INSTANCE_KEY = /\[(?:"[^"\\]*(?:\\.[^"\\]*)*"|[^\]]*)\]/g;
const ACTION_ORDER: Action[] = ["unknown", "delete", "replace", "forget", "update", "create", "import", "move", "read"];
/** The text filter reaches what a longer menu would. */
const MOST_FACETS = 300;
const REMEMBERED_FILTERS = 8;

function moduleOf({ module }: Pick<Change, "module">): string {
  return module.replace(INSTANCE_KEY, "") || ROOT_MODULE;
}

/** An update that also moves or imports its object counts as both. */
function actionsOf({ action, previousAddress, importing, alike }: Change): Action[] {
  if (alike) return [];
  const actions = [action];
  if (previousAddress && action !== "move") actions.push("move");
  if (importing !== undefined && action !== "import") actions.push("import");
  return actions;
}

function wordsOf(value: Shown | undefined): string {
  if (value === undefined) return "";
  if (typeof value === "string") return value;
  if (isPartial(value)) return value.text;
  if (isList(value)) return value.map(wordsOf).join("\n");
  if (!isMap(value)) return leafText(value);
  return entriesOf(value)
    .map(([key, child]) => `${key}\n${wordsOf(child)}`)
    .join("\n");
}

const searchTextOf = memoise((change: Change): string => {
  const rows = change.attributes.flatMap((row) => [
    row.label,
    wordsOf(row.before),
    wordsOf(row.after),
    // Only the lines hold the decoded form of an encoded value.
    ...((row.within && row.lines) || []).map((line) => line.spans.map((span) => span.text).join("")),
  ]);
  return [change.key, change.previousAddress, wordsOf(change.importing), ...rows].join("\n").toLowerCase();
});

function matcher(filter: Filter): (item: Item) => boolean {
  const actions = filter.action.split(",").filter(Boolean);
  const terms = filter.q.toLowerCase().split(/\s+/).filter(Boolean);
  return ({ change, section }) => {
    const isResource = !isBareSection(section) && section !== "invocations";
    if (!isResource && (filter.action || filter.module || filter.type)) return false;
    if (actions.length > 0 && !actionsOf(change).some((action) => actions.includes(action))) return false;
    if (filter.type && change.type !== filter.type) return false;
    if (filter.module && !`${moduleOf(change)}.`.startsWith(`${filter.module}.`)) return false;
    return terms.every((term) => searchTextOf(change).includes(term));
  };
}

const recentResults = memoise((_catalogue: Catalogue) => new Map<string, Record<Section, Slot[]>>());

/** A group of which one member is left gives way to that member. */
export function filterSlots(catalogue: Catalogue, filter: Filter): Record<Section, Slot[]> {
  const query = filterQuery(filter);
  if (query === "") return catalogue.slots;
  const recent = recentResults(catalogue);
  const known = recent.get(query);
  if (known) return known;

  const matches = matcher(filter);
  const result = bySection((section) =>
    catalogue.slots[section].flatMap((slot): Slot[] => {
      if (!isGroup(slot)) return matches(slot) ? [slot] : [];
      const members = slot.members.filter(matches);
      return members.length > 1 ? [{ ...slot, members }] : members;
    }),
  );
  if (recent.size >= REMEMBERED_FILTERS) recent.clear();
  recent.set(query, result);
  return result;
}

function countEach<T>(values: readonly T[]): Map<T, number> {
  const counts = new Map<T, number>();
  for (const value of values) counts.set(value, (counts.get(value) ?? 0) + 1);
  return counts;
}

export function tally<T extends string>(values: readonly T[], order?: readonly T[]): Facet<T>[] {
  return asFacets(countEach(values), order);
}

function asFacets<T extends string>(counts: Map<T, number>, order?: readonly T[]): Facet<T>[] {
  return [...counts]
    .map(([value, count]) => ({ value, count }))
    .sort((a, b) => b.count - a.count)
    .slice(0, MOST_FACETS)
    .sort((a, b) => (order ? order.indexOf(a.value) - order.indexOf(b.value) : a.value < b.value ? -1 : 1));
}

function withAncestors(module: string): string[] {
  const calls = module.match(/module\.[^.]+/g);
  return calls ? calls.map((_call, depth) => calls.slice(0, depth + 1).join(".")) : [module];
}

function countByModule(changes: Change[]): Map<string, number> {
  const counts = new Map<string, number>();
  for (const [module, count] of countEach(changes.map((change) => change.module))) {
    for (const name of withAncestors(moduleOf({ module }))) counts.set(name, (counts.get(name) ?? 0) + count);
  }
  return counts;
}

export const facetsOf = memoise(({ changes }: Diff): DiffOpening["facets"] => ({
  actions: tally(changes.flatMap(actionsOf), ACTION_ORDER),
  modules: asFacets(countByModule(changes)),
  types: tally(changes.map((change) => change.type)),
}));
