/** What state diffs and plan diffs share: one object's change, and one output's. */
import type { Layout } from "@/lib/core/providers/layout";
import type { Identity } from "@/lib/core/terraform/model";
import { isMap, type Value } from "@/lib/core/terraform/value";
import { type Action, type Change, type Counts, type OutputChange, objectKey } from "./model";
import { type Comparison, compareValues, diffValues, type ValueOptions } from "./values";

export function noCounts(): Counts {
  return { add: 0, change: 0, destroy: 0, import: 0, forget: 0 };
}

/** An object that comes or goes gives a row for each attribute that is set, not one row for the whole. */
export function compareObjects(before: Value, after: Value, options?: ValueOptions): Comparison {
  const [created, deleted] = [before === null && isMap(after), after === null && isMap(before)];
  if (!created && !deleted) return compareValues(before, after, options);
  const compared = compareValues(before ?? {}, after ?? {}, options);
  return {
    rows: compared.rows.filter((row) => (row.before ?? row.after ?? null) !== null),
    before: created ? null : compared.before,
    after: deleted ? null : compared.after,
  };
}

export function changeOf(object: Identity, action: Action, comparison: Comparison, notes: string[]): Change {
  const { address, deposed, module, mode, type, name, provider } = object;
  const { rows: attributes, before, after } = comparison;
  const key = objectKey(object);
  const change: Change = { key, address, module, mode, type, name, provider, action, notes, attributes, before, after };
  if (deposed) change.deposed = deposed;
  return change;
}

export interface NamedValue {
  value: Value;
  sensitive: boolean;
  layout?: Layout;
}

/** The change of an output or variable, if it has one. A change of its mark alone is one. */
export function namedChange(
  name: string,
  before: NamedValue | undefined,
  after: NamedValue | undefined,
): OutputChange[] {
  const attributes = diffValues(before?.value, after?.value, { layout: after?.layout }).map(
    ({ noise: _, ...row }) => row,
  );
  if (before && after && attributes.length === 0) {
    if (before.sensitive === after.sensitive) return [];
    const only = after.sensitive ? "now-sensitive" : "no-longer-sensitive";
    attributes.push({ path: [], label: "", op: "change", before: MARKED, after: MARKED, sensitive: true, only });
  }
  const action = !before ? "create" : !after ? "delete" : "update";
  return [{ name, action, sensitive: Boolean(before?.sensitive || after?.sensitive), attributes }];
}

export const MARKED = { $: "secret", reason: "marked" } as const;

export function namedChanges(before: Map<string, NamedValue>, after: Map<string, NamedValue>): OutputChange[] {
  const names = [...new Set([...before.keys(), ...after.keys()])].sort();
  return names.flatMap((name) => namedChange(name, before.get(name), after.get(name)));
}
