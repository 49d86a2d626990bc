/** Changes that no edit of the configuration asks for. */

import { isDeepStrictEqual } from "node:util";
import { groupBy } from "@/lib/core/lists/group-by";
import { blockOf, type Trace } from "@/lib/core/terraform/trace";
import { childOf, isMap, isUnknown, type Shown } from "@/lib/core/terraform/value";
import type { AttributeChange, Cause, Change } from "./model";

const MOST_DRIFTED_ROWS = 500;

function attributeOf(object: Shown, { path: [name] }: AttributeChange): Shown | undefined {
  return isMap(object) ? childOf(object, String(name)) : undefined;
}

/** Masked values look alike whatever they hold, so they are no evidence. */
function allGoBack(rows: AttributeChange[], change: Change, drift: Change): boolean {
  const drifted = drift.attributes.slice(0, MOST_DRIFTED_ROWS);
  const names = new Set(drifted.map(({ path }) => path[0]));
  const placeOf = ({ path }: AttributeChange): string => JSON.stringify(path.map(String));
  const byPlace = groupBy(drifted, placeOf);
  const isReversed = (row: AttributeChange): boolean =>
    (byPlace.get(placeOf(row)) ?? []).some(({ before, after }) =>
      isDeepStrictEqual([before, after], [row.after, row.before]),
    );
  const restored = new Map<unknown, boolean>();
  const isRestored = (row: AttributeChange): boolean => {
    const [name] = row.path;
    if (!restored.has(name))
      restored.set(name, isDeepStrictEqual(attributeOf(drift.before, row), attributeOf(change.after, row)));
    return restored.get(name) === true;
  };
  return rows.every(
    (row) => !row.sensitive && !row.unknown && names.has(row.path[0]) && (isReversed(row) || isRestored(row)),
  );
}

/** `drift` is what happened to the same object outside Terraform. */
export function causeOutside(
  change: Change,
  drift: Change | undefined,
  trace: Trace<string> | undefined,
): Cause | undefined {
  const { action, attributes, address, importing } = change;
  if (action === "create" && drift?.action === "delete") return { kind: "deleted-outside" };
  if ((action !== "update" && action !== "replace") || importing !== undefined) return undefined;
  const sets = blockOf(trace, address)?.sets;
  const isUnset = ({ path }: AttributeChange): boolean => sets !== undefined && !sets.includes(String(path[0]));
  const rows = attributes.filter(
    (row) => !row.noise && (row.forcesReplacement || !isUnknown(row.after) || !isUnset(row)),
  );
  if (rows.length === 0 || (action === "replace" && !rows.some((row) => row.forcesReplacement))) return undefined;
  if (drift && allGoBack(rows, change, drift)) return { kind: "drift" };
  // A plan's JSON leaves out dynamic blocks, so there only a plain attribute is known to be unset.
  const isPlain = (row: AttributeChange): boolean =>
    row.path.length === 1 && typeof (row.after ?? row.before) !== "object";
  if (!rows.every((row) => isUnset(row) && (trace?.origin === "source" || isPlain(row)))) return undefined;
  // An attribute that had a value may have been set by a line that is now gone.
  return { kind: rows.every((row) => (attributeOf(change.before, row) ?? null) === null) ? "provider" : "unset" };
}
