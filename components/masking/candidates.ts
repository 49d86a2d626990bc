/** The values inside a shown one that an admin can act on. */
import type { Place } from "@/lib/admin/masking/model";
import { placeLabel, whyNoRule } from "@/lib/admin/masking/place";
import { leafText } from "@/lib/core/diff-view/text";
import { resourceOf } from "@/lib/core/terraform/address";
import {
  entriesOf,
  isBigNumber,
  isList,
  isMap,
  isPartial,
  isSecret,
  type Path,
  type Shown,
} from "@/lib/core/terraform/value";

export type Control = "mark" | "exempt";

/** Where a value stands. */
export interface Spot {
  /** An address, `output.NAME` or `var.NAME`. */
  resource: string;
  path: Path;
  /** No rule reaches it, as inside YAML. */
  beyondRules?: boolean;
}

export interface Candidate {
  label: string;
  /** Absent where no rule can point. */
  place?: Place;
  /** Empty if it is masked. */
  text: string;
  /** Copies of a number are not followed. */
  isNumber: boolean;
}

/** For a tree whose top rows are outputs or variables. */
export function namedSpot(kind: "output" | "var", [name, ...path]: Path): Spot {
  return { resource: `${kind}.${name}`, path };
}

function readableText(value: Shown): string {
  if (typeof value === "string") return value;
  if (isPartial(value)) return value.text;
  return typeof value === "number" || isBigNumber(value) ? leafText(value) : "";
}

export function controlFor(value: Shown): Control | undefined {
  if (isSecret(value)) return value.reason === "generated" ? "exempt" : undefined;
  return readableText(value) === "" ? undefined : "mark";
}

export function candidatesIn(value: Shown | undefined, spot: Spot, control: Control): Candidate[] {
  if (value === undefined) return [];
  const children = isList(value) ? [...value.entries()] : isMap(value) ? entriesOf(value) : undefined;
  if (children)
    return children.flatMap(([step, child]) => candidatesIn(child, { ...spot, path: [...spot.path, step] }, control));
  if (controlFor(value) !== control) return [];
  const path = spot.path.join(".");
  const place = { resource: resourceOf(spot.resource), path };
  const reachable = !spot.beyondRules && !whyNoRule(place);
  const isNumber = typeof value === "number" || isBigNumber(value);
  const text = readableText(value);
  if (!reachable && (control === "exempt" || isNumber)) return [];
  return [
    { label: placeLabel({ resource: spot.resource, path }), place: reachable ? place : undefined, text, isNumber },
  ];
}
