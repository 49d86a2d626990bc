import type { AttributeChange, Change } from "@/lib/core/diff/model";
import { PathSet } from "@/lib/core/diff/path-set";
import { entriesOf, isMap, isUnknown, type Shown, type Value, valueAt } from "@/lib/core/terraform/value";
import { listed } from "@/lib/core/text/words";
import { rewordedPolicies } from "./policies";
import { type Detail, isHidden, matchesAny } from "./select";

/** Enough to tell that drift is undone. */
const MAX_DRIFTED_ROWS = 500;

/** What the configuration sets, and what the object really has once the provider's defaults are added. */
export const MIRRORS = [
  { types: "aws_*", own: "tags", real: "tags_all" },
  { types: "google_*", own: "labels", real: "effective_labels" },
  { types: "google_*", own: "terraform_labels", real: "effective_labels" },
  { types: "google_*", own: "resource_labels", real: "effective_labels" },
  { types: "google_*", own: "annotations", real: "effective_annotations" },
  { types: "openstack_*", own: "tags", real: "all_tags" },
];

/** When a provider's defaults change, a refresh moves a tag between its lists though nobody touched the object. */
function onlyReshelved({ path }: AttributeChange, drift: Change): boolean {
  const mirror = MIRRORS.find(({ types, own }) => path.includes(own) && matchesAny(types, drift.type));
  if (!mirror) return false;
  const depth = path.indexOf(mirror.own);
  const key = path[depth + 1];
  const [before, after] = [drift.before, drift.after].map((side) => {
    const real = valueAt(side as Value, [...path.slice(0, depth), mirror.real]) as Shown | undefined;
    if (!isMap(real)) return real && !isHidden(real) && JSON.stringify(real);
    return JSON.stringify(
      entriesOf(real)
        .filter(([name]) => key === undefined || name === key)
        .sort(),
    );
  });
  return typeof before === "string" && before === after;
}

/** `drift` is what happened to the same object outside Terraform. */
export function undoneDrift(change: Change, drift: Change | undefined): Detail[] {
  if (!drift) return [];
  if (drift.action === "delete") {
    const message =
      "Creates again an object that was deleted outside Terraform. Check that it was not deleted on purpose.";
    return change.action === "create" ? [{ rule: "undoes-drift", severity: "medium", message }] : [];
  }
  if (change.action !== "update" && change.action !== "replace") return [];
  const reworded = rewordedPolicies(drift);
  const drifted = drift.attributes
    .filter((row) => !row.noise && !row.only && !reworded.includes(String(row.path[0])) && !onlyReshelved(row, drift))
    .slice(0, MAX_DRIFTED_ROWS);
  const undoes = undoing(drifted);
  const undone = change.attributes.filter((row) => !row.noise && !isUnknown(row.after) && undoes(row));
  if (undone[0] === undefined) return [];
  const message = `Undoes a change made outside Terraform: ${listed(undone.map(describe), 3)}. If it was meant to stay, put it in the configuration.`;
  return [{ rule: "undoes-drift", severity: "medium", message, path: undone[0].path }];
}

/** Items come and go at other positions than they drifted at, so they are recognised by their content. */
function undoing(drifted: AttributeChange[]): (planned: AttributeChange) => boolean {
  const isItem = ({ path }: AttributeChange): boolean => typeof path.at(-1) === "number";
  const contentOf = ({ path }: AttributeChange, value: Shown | undefined): string =>
    `${JSON.stringify(path[0])} ${JSON.stringify(value)}`;
  const removed = new Set(drifted.flatMap((row) => (row.op === "remove" ? contentOf(row, row.before) : [])));
  const names = new Set(drifted.map(({ path }) => path[0]));
  const places = new PathSet(drifted.flatMap((row) => (row.op === "remove" && isItem(row) ? [] : [row.path])));
  return (planned) =>
    planned.op === "add" && isItem(planned)
      ? removed.has(contentOf(planned, planned.after))
      : names.has(planned.path[0]) && places.overlaps(planned.beforePath ?? planned.path);
}

function describe({ label, op, before, after }: AttributeChange): string {
  if (op !== "change") return `${op === "add" ? "restores" : "removes"} ${label}`;
  const values = [before, after].map((value) =>
    typeof value === "object" && value !== null ? "" : JSON.stringify(value),
  );
  return values.every((text) => text !== "" && text.length <= 40)
    ? `sets ${label} from ${values[0]} to ${values[1]}`
    : `overwrites ${label}`;
}
