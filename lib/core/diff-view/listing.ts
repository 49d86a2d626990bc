/** Pages of entries, the outline, and where a link leads. */
import { resourceOf } from "@/lib/core/terraform/address";
import { codeOf } from "./code";
import { filterSlots } from "./filter";
import {
  bySection,
  type Catalogue,
  type Group,
  type Item,
  isGroup,
  membersOf,
  memoise,
  type Slot,
  severities,
} from "./items";
import {
  type ChangeLocation,
  ENTRIES_PER_PAGE,
  type GroupSummary,
  type Listing,
  OUTLINE_PER_PAGE,
  type OutlineItem,
  type Page,
  type Pin,
  type PinnedChange,
  type Section,
  sections,
} from "./model";
import { type Filter, filterQuery, listingQuery, readSection, type Target } from "./query";
import { detailOf, previewOf, rowsAt } from "./rows";
import { sharedValues } from "./shared-values";

/** A section this short is sent whole, so that it can be printed and searched by the browser. */
const WHOLE_ENTRIES = 60;
const FIRST_ENTRIES = 10;
const WHOLE_CHARACTERS = 300_000;

type Slots = Record<Section, Slot[]>;

function keyOf(slot: Slot): string {
  return isGroup(slot) ? slot.key : slot.change.key;
}

function sharedBy([first, ...others]: Item[]): GroupSummary["shared"] {
  if (!first) return undefined;
  const { change, section, trace } = first;
  const allHave = (fact: (item: Item) => unknown): boolean => {
    const own = JSON.stringify(fact(first));
    return others.every((other) => JSON.stringify(fact(other)) === own);
  };
  return {
    key: change.key,
    section,
    code: allHave(({ change: { address, tainted, deposed } }) => [resourceOf(address), tainted, Boolean(deposed)])
      ? codeOf(trace, change, "block")
      : undefined,
    cause: allHave((item) => item.change.cause) ? change.cause : undefined,
  };
}

const summaryOf = memoise(({ key, title, isRepeated, size, members }: Group): GroupSummary => {
  const marks = new Set(members.map((member) => member.mark));
  const found = new Set(members.map((member) => member.findings[0]?.severity));
  const severity = severities.find((candidate) => found.has(candidate));
  const mark = marks.size === 1 ? members[0]?.mark : undefined;
  const preview = !isRepeated || !members[0] ? "" : mark === "create" ? sharedValues(members) : previewOf(members[0]);
  const shared = isRepeated ? sharedBy(members) : undefined;
  return { kind: "group", key, title, preview, size, matching: members.length, mark, severity, shared };
});

function slotsIn(slots: Slots, list: string): Slot[] {
  const section = readSection(list);
  if (section) return slots[section];
  const group = slots.changes.find((slot) => keyOf(slot) === list);
  return group ? membersOf(group) : [];
}

/** In a comparison of revisions, a change that has left the plan has no actions, and is left out unless all have. */
export function memberKeys(slots: Slots, list: string): string[] {
  const changes = slotsIn(slots, list).flatMap((slot) => membersOf(slot).map(({ change }) => change));
  const planned = changes.filter(({ actions }) => actions);
  return (planned.length > 0 ? planned : changes).map(({ key }) => key);
}

export function pageOf(slots: Slots, list: string, page: number): Page {
  const own = slotsIn(slots, list).slice(page * ENTRIES_PER_PAGE, (page + 1) * ENTRIES_PER_PAGE);
  return { list, page, entries: own.map((slot) => (isGroup(slot) ? summaryOf(slot) : detailOf(slot))) };
}

export function outlineOf(slots: Slots, page: number): OutlineItem[] {
  return slots.changes.slice(page * OUTLINE_PER_PAGE, (page + 1) * OUTLINE_PER_PAGE).map((slot) => {
    if (isGroup(slot)) {
      const { key, title, mark, severity, matching } = summaryOf(slot);
      return { key, label: title, module: "", mark, severity, size: matching };
    }
    const { key, module } = slot.change;
    const label = module && key.startsWith(`${module}.`) ? key.slice(module.length + 1) : key;
    return { key, label, module, mark: slot.mark, severity: slot.findings[0]?.severity };
  });
}

/** Falls back on the old address, so that a link made before a move still arrives. */
function findItem(catalogue: Catalogue, { section, key }: Target): Item | undefined {
  const named = (section ? [section] : sections).map((name) => catalogue.items[name].get(key)).find(Boolean);
  return (
    named ?? [...catalogue.items[section ?? "changes"].values()].find(({ change }) => change.previousAddress === key)
  );
}

function placeOf(slots: Slots, item: Item): Omit<ChangeLocation, "rows"> | undefined {
  const { section, change } = item;
  const position = slots[section].findIndex((slot) => slot === item || (isGroup(slot) && slot.members.includes(item)));
  const slot = slots[section][position];
  if (!slot) return undefined;
  const group = isGroup(slot) ? { key: slot.key, position: slot.members.indexOf(item) } : undefined;
  return { section, key: change.key, position, group };
}

function locate(catalogue: Catalogue, slots: Slots, target: Target): Listing["target"] {
  const position = slots.changes.findIndex((slot) => isGroup(slot) && slot.key === target.key);
  if (position >= 0) return { section: "changes", key: target.key, position, rows: [] };
  const item = findItem(catalogue, target);
  if (!item) return "missing";
  const place = placeOf(slots, item);
  return place ? { ...place, rows: target.path ? rowsAt(item, target.path) : [] } : "filtered-out";
}

export function pinnedChanges(catalogue: Catalogue, filter: Filter, pins: readonly Pin[]): PinnedChange[] {
  const slots = filterSlots(catalogue, filter);
  return pins.flatMap(({ key, path }) => {
    const item = catalogue.items.changes.get(key) ?? catalogue.items.outputs.get(key);
    const place = item && placeOf(slots, item);
    if (!item || !place) return [];
    return [{ ...place, rows: path ? rowsAt(item, path) : [], detail: place.group && detailOf(item) }];
  });
}

function firstPages(slots: Slots, section: Section): Page[] {
  const size = slots[section].length;
  const pages: Page[] = [];
  let room = WHOLE_CHARACTERS;
  while (pages.length * ENTRIES_PER_PAGE < (size <= WHOLE_ENTRIES ? size : FIRST_ENTRIES) && room > 0) {
    const page = pageOf(slots, section, pages.length);
    room -= JSON.stringify(page).length;
    pages.push(page);
  }
  return pages;
}

/** With its neighbours, so that nothing on the screen moves once the link has been followed. */
function pagesAround(slots: Slots, list: string, position: number): Page[] {
  const page = Math.floor(position / ENTRIES_PER_PAGE);
  return [page - 1, page, page + 1]
    .filter((number) => number >= 0)
    .map((number) => pageOf(slots, list, number))
    .filter(({ entries }) => entries.length > 0);
}

export function listingOf(catalogue: Catalogue, filter: Filter, link: Target | undefined): Listing {
  const slots = filterSlots(catalogue, filter);
  const target = link && locate(catalogue, slots, link);
  const pages = sections
    .filter((section) => section !== "other-drift")
    .flatMap((section) => firstPages(slots, section));
  if (typeof target === "object") {
    const { section, position, group } = target;
    if (group) pages.push(pageOf(slots, section, Math.floor(position / ENTRIES_PER_PAGE)));
    pages.push(...pagesAround(slots, group?.key ?? section, group?.position ?? position));
  }
  return {
    query: listingQuery(filter, link),
    filter: filterQuery(filter),
    sizes: bySection((section) => slots[section].length),
    matching: slots.changes.reduce((sum, slot) => sum + membersOf(slot).length, 0),
    pages: [...new Map(pages.map((page) => [`${page.page} ${page.list}`, page])).values()],
    outline: outlineOf(slots, 0),
    target,
  };
}
