/** A destroy and a create that a `moved` block would turn into nothing. */
import { identical, isEmpty } from "@/lib/core/diff/equality";
import { groupBy } from "@/lib/core/lists/group-by";
import { resourceOf } from "@/lib/core/terraform/address";
import type { PlannedChange } from "@/lib/core/terraform/model";
import { childOf, entriesOf, isList, isMap, isUnknown, type Value, valueAt } from "@/lib/core/terraform/value";
import { listed, plural } from "@/lib/core/text/words";
import type { Finding } from "./model";

/** An object that differs in one of these is another object, and a move would still replace it. */
const NAMING =
  /^(name|bucket|filename|identifier|key|path|metadata|keepers|triggers(_replace)?|cidr_block|.*_(name|identifier|prefix))$/;
const MAX_COMPARISONS = 90_000;
const LEAST_AGREEMENT = 0.75;

interface Candidate {
  from: PlannedChange;
  to: PlannedChange;
  differing: string[];
}

export function renames(changes: PlannedChange[]): Finding[] {
  const doing = (action: string): PlannedChange[] =>
    changes.filter(
      (change) =>
        change.mode === "managed" && !change.deposed && !change.previousAddress && change.actions.join() === action,
    );
  const pairs = pairWithin(doing("delete"), doing("create"), [
    ({ type }) => type,
    ({ name }) => name,
    ({ module }) => module,
    ({ key }) => `${key}`,
  ]);
  return [...groupBy(pairs, ({ from, to }) => `${resourceOf(from.address)} ${resourceOf(to.address)}`).values()].map(
    findingOf,
  );
}

/** Splits by type, and further only while there are too many to compare each with each. */
function pairWithin(
  deleted: PlannedChange[],
  created: PlannedChange[],
  [split, ...finer]: ((change: PlannedChange) => string)[],
): Candidate[] {
  if (!split) return [];
  const sources = groupBy(deleted, split);
  return [...groupBy(created, split)].flatMap(([key, targets]) => {
    const from = sources.get(key) ?? [];
    return from.length * targets.length > MAX_COMPARISONS ? pairWithin(from, targets, finer) : pair(from, targets);
  });
}

function pair(deleted: PlannedChange[], created: PlannedChange[]): Candidate[] {
  const cost = ({ from, to, differing }: Candidate): number =>
    differing.length * 4 + (from.name === to.name ? 0 : 2) + (from.key === to.key ? 0 : 1);
  const taken = new Set<PlannedChange>();
  return deleted
    .flatMap((from) => created.flatMap((to) => candidate(from, to) ?? []))
    .sort((a, b) => cost(a) - cost(b))
    .filter(({ from, to }) => !taken.has(from) && !taken.has(to) && taken.add(from).add(to));
}

function candidate(from: PlannedChange, to: PlannedChange): Candidate | undefined {
  if (!isMap(to.after)) return undefined;
  const sameResource = resourceOf(from.address) === resourceOf(to.address);
  // Swapping one key for another is an everyday edit, unless nothing else differs.
  const rekeyed = sameResource && typeof from.key === typeof to.key;
  const differing: string[] = [];
  let agreeing = 0;
  for (const [name, value] of entriesOf(to.after)) {
    if (isUnknown(value)) continue;
    if (fits(valueAt(from.before, [name]), value)) agreeing += isEmpty(value) ? 0 : 1;
    else if (rekeyed || NAMING.test(name)) return undefined;
    else differing.push(name);
  }
  const alike =
    agreeing > 0
      ? agreeing / (agreeing + differing.length) >= LEAST_AGREEMENT
      : differing.length === 0 && from.name === to.name && !rekeyed;
  return alike ? { from, to, differing } : undefined;
}

/** Whether the old value could be the planned one. Providers store an unset value as empty, false or zero. */
function fits(old: Value | undefined, planned: Value | undefined): boolean {
  if (isUnknown(planned)) return true;
  if (isEmpty(planned)) return isEmpty(old) || old === false || old === 0;
  if (isList(old) && isList(planned))
    return old.length === planned.length && planned.every((item, index) => fits(old[index], item));
  if (!isMap(old) || !isMap(planned)) return identical(old, planned);
  return [...entriesOf(old), ...entriesOf(planned)].every(([key]) => fits(childOf(old, key), childOf(planned, key)));
}

function findingOf(pairs: Candidate[]): Finding {
  const [{ from, to }] = pairs as [Candidate];
  const sameResource = resourceOf(from.address) === resourceOf(to.address);
  const what = !sameResource
    ? `a rename to ${pairs.length > 1 ? resourceOf(to.address) : to.address}`
    : typeof from.key === "number" && typeof to.key === "string"
      ? "a change from count to for_each"
      : "a change of instance keys";
  const differing = [...new Set(pairs.flatMap((found) => found.differing))];
  const caveat =
    differing.length > 0 ? ` It also differs in ${listed(differing)}, which may still force a replacement.` : "";
  const remedy =
    pairs.length > 1
      ? "these moved blocks to the root module to keep them"
      : "this moved block to the root module to keep it";
  return {
    rule: "missing-moved-block",
    severity: "medium",
    address: from.address,
    message: `This looks like ${what}, yet the plan destroys ${plural(pairs.length, "object")} and creates ${pairs.length > 1 ? "them" : "it"} again. Add ${remedy}.${caveat}`,
    snippet: pairs
      .map((found) => `moved {\n  from = ${found.from.address}\n  to   = ${found.to.address}\n}\n`)
      .join("\n"),
  };
}
