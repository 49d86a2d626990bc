/** Finds, in any revision, the change and row that a thread is about. Pure. */

import { overlaps } from "@/lib/core/diff/equality";
import type { AttributeChange, Change, Diff } from "@/lib/core/diff/model";
import { OUTPUTS_KEY, outputsAsChange } from "@/lib/core/diff-view/items";
import type { Path } from "@/lib/core/terraform/value";
import type { Anchor, Placement } from "./review-model";

export type Changes = Pick<Diff, "changes"> & Partial<Pick<Diff, "outputs">>;

function samePath(a: Path, b: Path): boolean {
  return a.length === b.length && overlaps(a, b);
}

/** Where a removal and an addition share a path, the screen shows threads under the second. */
function rowAt({ attributes }: Change, path: Path): AttributeChange | undefined {
  return attributes.findLast((row) => samePath(row.path, path)) ?? attributes.find((row) => overlaps(row.path, path));
}

function outputsOf({ outputs }: Changes): Change | undefined {
  return outputs && outputsAsChange(outputs)[0];
}

export function anchorIn(diff: Changes, address: string, path: Path | undefined): Anchor {
  const change = address === OUTPUTS_KEY ? outputsOf(diff) : diff.changes.find(({ key }) => key === address);
  const given = path?.length ? path : undefined;
  const row = change && given && rowAt(change, given);
  return {
    address,
    previousAddress: change?.previousAddress,
    isNew: change?.action === "create",
    path: given,
    label: row && given && samePath(row.path, given) ? row.label : undefined,
  };
}

type Lookup = Record<"key" | "address" | "previousAddress", Map<string | undefined, Change>>;

const lookups = new WeakMap<Changes["changes"], Lookup>();

/** Each holds the first change that fits. Without them, placing many threads in a large plan is quadratic. */
function lookupOf({ changes }: Changes): Lookup {
  const known = lookups.get(changes);
  if (known) return known;
  const all = changes.toReversed();
  const current = all.filter(({ deposed }) => !deposed);
  const lookup = {
    key: new Map(all.map((change) => [change.key, change])),
    address: new Map(current.map((change) => [change.address, change])),
    previousAddress: new Map(current.map((change) => [change.previousAddress, change])),
  };
  lookups.set(changes, lookup);
  return lookup;
}

function changeOf(diff: Changes, { address, previousAddress, isNew }: Anchor): Change | undefined {
  if (address === OUTPUTS_KEY) return outputsOf(diff);
  const by = lookupOf(diff);
  if (isNew) return by.key.get(address);
  // Where the object is in the state is the one thing that two revisions' moves agree on.
  const inState = previousAddress ?? address;
  return (
    by.previousAddress.get(inState) ?? by.key.get(address) ?? by.previousAddress.get(address) ?? by.address.get(inState)
  );
}

function rowOf(change: Change, path: Path, label: string | undefined): AttributeChange | undefined {
  if (label === undefined) return rowAt(change, path);
  const named = change.attributes.filter((row) => row.label === label);
  const exact = named.findLast((row) => samePath(row.path, path)) ?? named.at(-1);
  // Another item may have taken this position in a list, so only a path without positions is followed by itself.
  return exact ?? (path.some((step) => typeof step === "number") ? undefined : rowAt(change, path));
}

export function place(diff: Changes, anchor: Anchor): Placement {
  const change = changeOf(diff, anchor);
  if (!change) return { outdated: true };
  if (!anchor.path) return { key: change.key, outdated: false };
  const row = rowOf(change, anchor.path, anchor.label);
  return row ? { key: change.key, path: row.path, outdated: false } : { key: change.key, outdated: true };
}
