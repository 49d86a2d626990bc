/** Which of a resource's blamed attributes are given. There may be a million. */
import { pathLabel } from "@/lib/core/diff/cursor";
import { clipValue } from "@/lib/core/diff-view/clip";
import { leafText } from "@/lib/core/diff-view/text";
import { groupBy } from "@/lib/core/lists/group-by";
import { toShown } from "@/lib/core/terraform/shown";
import { type Path, type Shown, type Value, valueAt } from "@/lib/core/terraform/value";
import { leafPaths } from "./trace";

/** A run of them in full, or for the screen the first of each version whose labels hold a text. */
export type Wanted = { from: number; to: number } | { filter: string };

export interface BlameRow {
  path: Path;
  label: string;
  value: Shown;
  /** How many changes ago it was set. */
  setBy: number | null;
  /** Only the start of the value is given. */
  clipped?: boolean;
  /** How many more like it are left out after it. */
  more?: number;
}

const ROWS_PER_VERSION = 300;
const FEWEST_ROWS = 10;
const ROWS_PER_SCREEN = 600;
const CHARACTERS_PER_SCREEN = 100_000;
const LONGEST_VALUE = 10_000;

export function isBlank(value: Shown): boolean {
  return typeof value === "string" ? value === "" : ["null", "[]", "{}"].includes(leafText(value));
}

/** The most that each may have, so that together they have no more than `room`. */
function fairShare(sizes: number[], room: number): number {
  let left = room;
  for (const [at, size] of sizes.toSorted((a, b) => a - b).entries()) {
    const share = Math.floor(left / (sizes.length - at));
    if (size > share) return share;
    left -= size;
  }
  return Number.POSITIVE_INFINITY;
}

function forScreen(rows: BlameRow[]): BlameRow[] {
  const groups = [...groupBy(rows, ({ setBy, value }) => `${setBy} ${isBlank(value)}`).values()];
  const share = fairShare(
    groups.map(({ length }) => length),
    ROWS_PER_SCREEN,
  );
  const most = Math.min(ROWS_PER_VERSION, Math.max(FEWEST_ROWS, share));
  const kept = new Set(
    groups.flatMap((group) => {
      const last = group[most - 1];
      if (last && group.length > most) last.more = group.length - most;
      return group.slice(0, most);
    }),
  );
  const lengths = Array.from(kept, ({ value }) => Math.min(LONGEST_VALUE, JSON.stringify(value).length));
  const characters = Math.min(LONGEST_VALUE, fairShare(lengths, CHARACTERS_PER_SCREEN));
  return rows
    .filter((row) => kept.has(row))
    .map((row) => {
      const budget = { characters, clipped: false };
      return { ...row, value: clipValue(row.value, budget), clipped: budget.clipped };
    });
}

export function chooseRows(attributes: Value, setBy: (number | null)[], wanted: Wanted): BlameRow[] {
  const rowOf = (path: Path, index: number): BlameRow => ({
    path,
    label: pathLabel(path),
    value: toShown(valueAt(attributes, path) ?? null),
    setBy: setBy[index] ?? null,
  });
  const paths = leafPaths(attributes);
  if ("from" in wanted) return paths.slice(wanted.from, wanted.to).map((path, at) => rowOf(path, wanted.from + at));
  const filter = wanted.filter.toLowerCase();
  return forScreen(paths.map(rowOf).filter(({ label }) => label.toLowerCase().includes(filter)));
}
